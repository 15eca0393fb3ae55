-- Days whose games ingest has all fetched and stored. The newest stored game cannot tell how far the
-- results are complete, because tonight's games are stored while earlier ones are still missing.
CREATE TABLE checked_days (date date PRIMARY KEY);
