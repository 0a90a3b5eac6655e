-- An empty store or category stands for all. Days are local, and both ends count. Of two rates,
-- the one that began later holds.
CREATE TABLE rates (
    store_id VARCHAR,
    category_id VARCHAR,
    valid_from DATE NOT NULL,
    valid_to DATE,
    rate DECIMAL(18, 6) NOT NULL
);

-- One row for each time that a month was closed. Its frozen rows are kept after a reopening.
CREATE TABLE closings (
    closing_id INTEGER NOT NULL,
    month VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    closed_at TIMESTAMP NOT NULL,
    closed_by VARCHAR NOT NULL,
    currency VARCHAR NOT NULL,
    simulated BOOLEAN NOT NULL,
    last_adjustment INTEGER NOT NULL,  -- the highest number given out by then
    checklist JSON NOT NULL,  -- as it was acknowledged
    settled VARCHAR NOT NULL,  -- a digest of the clicks and decisions that adjustments have covered
    reopened_at TIMESTAMP,
    reopened_by VARCHAR,
    reopen_reason VARCHAR
);

CREATE VIEW live_closings AS FROM closings WHERE reopened_at IS NULL;

CREATE TABLE layout.closed_clicks (
    closing_id INTEGER,
    click_id VARCHAR,
    time TIMESTAMP,
    ip VARCHAR,
    user_id VARCHAR,
    store_id VARCHAR,
    store_name VARCHAR,
    host VARCHAR,
    country VARCHAR,
    amount DECIMAL(18, 6),  -- the price, else the rate
    status VARCHAR,  -- billable, or how the click was removed
    score FLOAT,
    model_id VARCHAR,
    provisional BOOLEAN,
    flagged BOOLEAN,
    decision_id INTEGER
);

CREATE TABLE layout.closed_weeks (
    closing_id INTEGER,
    user_id VARCHAR,
    period_start DATE,
    score FLOAT,
    flagged BOOLEAN,
    pattern VARCHAR,
    top_reason VARCHAR,
    model_id VARCHAR,
    requests INTEGER,
    ip VARCHAR,
    country VARCHAR,
    decision_id INTEGER,
    own_score FLOAT,
    group_id VARCHAR,
    stretch_start TIMESTAMP,
    stretch_end TIMESTAMP
);

CREATE TABLE layout.closed_blocks (
    closing_id INTEGER,
    ip VARCHAR,
    time TIMESTAMP,  -- of its last confirmed click
    clicks BIGINT,
    amount DECIMAL(38, 6)
);

-- The month's clicks added up for each store, and again for each source.
CREATE TABLE layout.closed_tallies (
    closing_id INTEGER,
    subject VARCHAR,  -- store or source
    store_id VARCHAR,
    store_name VARCHAR,
    source VARCHAR,
    status VARCHAR,
    kind VARCHAR,  -- GIVT or SIVT, for removed clicks
    time TIMESTAMP,  -- of the last of them
    clicks BIGINT,
    unpriced BIGINT,
    amount DECIMAL(38, 6)
);

-- Each store's billed clicks, counted in the ways that `billing/disputes/profile.py` describes.
CREATE TABLE layout.closed_profiles (
    closing_id INTEGER,
    store_id VARCHAR,
    subject VARCHAR,
    kind VARCHAR,
    time TIMESTAMP,  -- of the last of them
    clicks BIGINT
);

-- Only ever appended to. Clicks and amount are positive where the store owes more.
CREATE TABLE adjustments (
    number INTEGER NOT NULL,
    closing_id INTEGER NOT NULL,  -- the closed month that it corrects
    carried_in VARCHAR NOT NULL,  -- the month that bills it
    store_id VARCHAR,
    store_name VARCHAR,
    cause VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    decision_id INTEGER,
    reverses INTEGER,  -- an earlier adjustment, whose clicks it shares
    clicks BIGINT NOT NULL,
    amount DECIMAL(38, 6) NOT NULL,
    entered_at TIMESTAMP NOT NULL,
    entered_by VARCHAR NOT NULL
);

CREATE TABLE layout.adjusted_clicks (
    closing_id INTEGER,
    number INTEGER,
    click_id VARCHAR,
    time TIMESTAMP,
    store_id VARCHAR,
    store_name VARCHAR,
    amount DECIMAL(18, 6),
    change TINYINT  -- 1: billed; -1: credited
);
