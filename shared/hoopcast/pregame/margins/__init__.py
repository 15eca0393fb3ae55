"""Who will win a game, and by how much: the box-score models of Jones (2016), beside our rating."""
