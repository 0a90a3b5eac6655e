-- Only ever appended to. An undo is an entry of its own.
CREATE TABLE decisions (
    decision_id INTEGER NOT NULL,
    decided_at TIMESTAMP NOT NULL,
    decided_by VARCHAR NOT NULL,
    verdict VARCHAR NOT NULL,  -- spam, ham or undo
    undoes INTEGER,
    method VARCHAR NOT NULL DEFAULT 'analyst',  -- analyst, standing or automatic
    kind VARCHAR,  -- crawler, click bot, human spam or repeat click
    reason VARCHAR NOT NULL,
    model_id VARCHAR,
    evidence JSON,  -- {"reasons": [sentences], "explanation": SHAP values by topic}, as they stood
    subject VARCHAR,  -- what was decided, as the analyst saw it named
    clicks INTEGER NOT NULL DEFAULT 0,  -- this and the next three are for a decision on clicks
    first_time TIMESTAMP,
    last_time TIMESTAMP,
    seen_until TIMESTAMP  -- clicks from this time on cannot have been before the analyst
);

-- A few files a month: a decision's file takes in those that are not much longer.
CREATE TABLE layout.decided_clicks (
    decision_id INTEGER,
    click_id VARCHAR,
    time TIMESTAMP,
    score FLOAT,
    ip VARCHAR,
    user_id VARCHAR,
    store_id VARCHAR,
    case_id VARCHAR,  -- this and the next two are empty for a click that was not flagged
    causes VARCHAR,  -- parted by spaces
    evidence VARCHAR
);

CREATE TABLE decided_users (
    decision_id INTEGER NOT NULL,
    user_id VARCHAR NOT NULL,
    period_start DATE NOT NULL,
    score FLOAT,
    group_id VARCHAR,  -- this and the next two: what the week was flagged for, if not as a whole
    stretch_start TIMESTAMP,
    stretch_end TIMESTAMP
);

CREATE VIEW live_decisions AS
FROM decisions
WHERE verdict <> 'undo'
    AND decision_id NOT IN (SELECT undoes FROM decisions WHERE undoes IS NOT NULL);

-- The newest decision that has not been undone, for each decided click. It reads a bulk table, so
-- only a snapshot can run it. With `time` in the partition, a limit on time reaches the files.
CREATE VIEW click_verdicts WITH (defer_binding) AS
SELECT click_id, time, score, decision_id, verdict, method, kind, reason, decided_by, decided_at
FROM decided_clicks JOIN live_decisions USING (decision_id)
QUALIFY decision_id = max(decision_id) OVER (PARTITION BY click_id, time);

CREATE VIEW user_verdicts AS
SELECT user_id, period_start, score, decision_id, verdict, method, kind, reason, decided_by,
    decided_at
FROM decided_users JOIN live_decisions USING (decision_id)
QUALIFY decision_id = max(decision_id) OVER (PARTITION BY user_id, period_start);

CREATE TABLE list_entries (
    entry_id INTEGER NOT NULL,
    list VARCHAR NOT NULL,  -- allow or deny
    scope VARCHAR NOT NULL,  -- address, range, asn or user
    value VARCHAR NOT NULL,
    note VARCHAR NOT NULL,
    expires DATE,  -- the last day whose traffic it covers
    standing BOOLEAN NOT NULL,  -- whether its clicks are confirmed without review
    added_by VARCHAR NOT NULL,
    added_at TIMESTAMP NOT NULL,
    removed_at TIMESTAMP
);

-- The rules whose clicks are confirmed without review, and who answers for that.
CREATE TABLE standing_rules (
    cause VARCHAR NOT NULL,
    made_by VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL
);

-- Only ever appended to: each change of an own rule is a new version.
CREATE TABLE own_rules (
    rule_id INTEGER NOT NULL,
    version INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    filter VARCHAR NOT NULL,
    allowed INTEGER,
    period_s INTEGER,
    action VARCHAR NOT NULL,
    category VARCHAR NOT NULL,
    note VARCHAR NOT NULL,
    removed BOOLEAN NOT NULL,
    made_by VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL
);
