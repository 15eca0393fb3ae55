"""Who will win a series, and the title: the classifiers of van Roon (2012), beside our own model."""
