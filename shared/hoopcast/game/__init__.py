"""Defines basketball itself: the clock, teams, plays, and the fold from plays to snapshots. It has no I/O."""
