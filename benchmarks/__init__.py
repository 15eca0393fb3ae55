"""hoopcast measured against its targets and its peers. `make bench` runs it."""
