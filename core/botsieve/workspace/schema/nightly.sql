-- The saved sources and exports. A password is never in them, only a variable's name.
CREATE TABLE nightly_steps (name VARCHAR NOT NULL, work JSON NOT NULL, saved_at TIMESTAMP NOT NULL);

CREATE TABLE nights (started_at TIMESTAMP NOT NULL, failed VARCHAR[] NOT NULL);

-- Of each finding together with each address that has been told of it.
CREATE TABLE told_findings (digest VARCHAR NOT NULL);
