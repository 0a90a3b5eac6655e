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
    evidence JSON  -- {"reasons": [sentences], ...}, as they stood
);

CREATE TABLE decided_clicks (
    decision_id INTEGER NOT NULL,
    click_id VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL,
    score FLOAT
);

CREATE TABLE decided_users (
    decision_id INTEGER NOT NULL,
    user_id VARCHAR NOT NULL,
    period_start DATE NOT NULL,
    score FLOAT
);

CREATE VIEW live_decisions AS
FROM decisions
WHERE verdict <> 'undo'
    AND decision_id NOT IN (SELECT undoes FROM decisions WHERE undoes IS NOT NULL);

-- The newest decision that has not been undone, for each decided click.
CREATE VIEW click_verdicts AS
SELECT click_id, time, score, decision_id, verdict, method, kind, reason, decided_by, decided_at
FROM decided_clicks JOIN live_decisions USING (decision_id)
QUALIFY decision_id = max(decision_id) OVER (PARTITION BY click_id);

CREATE VIEW user_verdicts AS
SELECT user_id, period_start, score, decision_id, verdict, method, kind, reason, decided_by,
    decided_at
FROM decided_users JOIN live_decisions USING (decision_id)
QUALIFY decision_id = max(decision_id) OVER (PARTITION BY user_id, period_start);
