"""What a service says about itself: logs, metrics and health."""
