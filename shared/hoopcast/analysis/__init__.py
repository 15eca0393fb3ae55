"""The analyst's tools: training, backtests, tables of probabilities, charts and the report."""
