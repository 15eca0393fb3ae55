"""Follows real games on the live feeds.

`startup` starts a `ScoreboardPoller`, which gives each listed game a `GamePoller`. That asks the feeds, and
its `GamePublisher` decides what their replies publish.
"""
