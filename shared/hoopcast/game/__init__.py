"""Basketball itself: the clock, teams, plays, and the fold from plays to snapshots. No I/O."""
