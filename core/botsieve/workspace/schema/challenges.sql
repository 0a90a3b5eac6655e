-- A round is one list of users sent to a CAPTCHA. With a rival it also compares two models.
CREATE TABLE challenge_rounds (
    round_id INTEGER NOT NULL,
    made_at TIMESTAMP NOT NULL,
    made_by VARCHAR NOT NULL,
    period_start DATE NOT NULL,
    model_id VARCHAR NOT NULL,
    rival_id VARCHAR
);

-- The map cells of a round, by number only, and which model chose the users in each.
CREATE TABLE challenge_cells (
    round_id INTEGER NOT NULL,
    cell INTEGER NOT NULL,
    model_id VARCHAR NOT NULL,
    users INTEGER NOT NULL
);

CREATE TABLE challenges (
    challenge_id VARCHAR NOT NULL,
    round_id INTEGER NOT NULL,
    user_id VARCHAR NOT NULL,
    cell INTEGER NOT NULL,
    chosen_as VARCHAR NOT NULL,  -- hit or random
    score FLOAT NOT NULL
);

-- Only ever appended to. The newest entry for a challenge holds.
CREATE TABLE challenge_results (
    entry_id INTEGER NOT NULL,  -- the same for all rows of one file
    challenge_id VARCHAR NOT NULL,
    failed BOOLEAN  -- NULL withdraws an earlier result
);

CREATE VIEW challenge_outcomes AS
WITH newest AS (
    FROM challenge_results QUALIFY entry_id = max(entry_id) OVER (PARTITION BY challenge_id)
)
SELECT challenges.*, period_start, entry_id, failed
FROM challenges JOIN challenge_rounds USING (round_id) LEFT JOIN newest USING (challenge_id);

-- Whoever failed is a crawler in the week that they were chosen for.
CREATE VIEW challenge_labels AS
SELECT user_id, period_start, arg_max(failed, (entry_id, round_id)) AS label
FROM challenge_outcomes WHERE failed IS NOT NULL GROUP BY user_id, period_start;
