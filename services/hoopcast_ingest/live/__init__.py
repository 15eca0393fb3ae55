"""Following real games.

`run` starts a `ScoreboardPoller`, which gives each listed game a `GamePoller`. That asks the feeds, and its
`GamePublisher` decides what their replies publish.
"""
