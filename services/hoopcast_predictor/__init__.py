"""The predictor publishes each team's chance of winning for every snapshot."""
