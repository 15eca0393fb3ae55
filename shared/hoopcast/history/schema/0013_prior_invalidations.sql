-- A write says in its own transaction which stored priors it may have outdated, so no crash can hide that.
-- Writers only add rows here, and so never wait for each other.
CREATE TABLE prior_invalidations (
    id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    date date NOT NULL  -- priors from this date on are in doubt; 'infinity' stands for the undated games
);
CREATE INDEX prior_invalidations_by_date ON prior_invalidations (date);

-- The trigger's argument selects the dates of the `changed` rows.
CREATE FUNCTION invalidate_priors() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'INSERT INTO hoopcast.prior_invalidations (date)
        SELECT min(coalesce(date, ''infinity'')) FROM (%s) AS dates HAVING count(*) > 0', TG_ARGV[0]
    );
    RETURN NULL;
END $$;

DO $$
DECLARE
    each record;
BEGIN
    FOR each IN SELECT * FROM (VALUES
        ('games', 'SELECT date FROM changed WHERE home_score IS NOT NULL'),
        ('game_copies', 'SELECT games.date FROM changed JOIN hoopcast.games ON games.game_id = stored_as'),
        ('lines', 'SELECT date FROM changed'),
        ('injury_reports', 'SELECT date FROM changed'),
        ('checked_days', 'SELECT date FROM changed')
    ) AS tables (name, dates), (VALUES
        ('insert', 'new'), ('update', 'new'), ('update', 'old'), ('delete', 'old')
    ) AS events (event, side) LOOP
        EXECUTE format(
            'CREATE TRIGGER invalidate_priors_%1$s_%2$s AFTER %1$s ON %3$I REFERENCING %2$s TABLE AS changed
            FOR EACH STATEMENT EXECUTE FUNCTION invalidate_priors(%4$L)',
            each.event, each.side, each.name, each.dates
        );
    END LOOP;
END $$;

-- Nothing is known of the writes before this migration.
INSERT INTO prior_invalidations (date) SELECT '-infinity' FROM game_priors LIMIT 1;
