-- An administrator may have made the schema already, for a role that is not allowed to.
DO $$ BEGIN
    IF to_regnamespace('hoopcast') IS NULL THEN CREATE SCHEMA hoopcast; END IF;
END $$;

CREATE TABLE migrations (
    name       text PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE model_versions (
    name       text,
    version    text,
    seasons    text[] NOT NULL,
    scores     jsonb NOT NULL,
    trained_at timestamptz,  -- null for a version that came with the package
    content    bytea NOT NULL,
    PRIMARY KEY (name, version)
);

-- What the user has chosen, in order. Played over the shipped models, it gives the models of a new game.
CREATE TABLE promotions (
    id             integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name           text NOT NULL,
    version        text NOT NULL,
    role           text NOT NULL CHECK (role IN ('default', 'challenger', 'stopped')),
    promoted_at    timestamptz NOT NULL DEFAULT now(),
    rolled_back_at timestamptz,
    FOREIGN KEY (name, version) REFERENCES model_versions
);
