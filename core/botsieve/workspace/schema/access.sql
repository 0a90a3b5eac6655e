-- Who may sign in to the console, by lower-case e-mail address.
CREATE TABLE people (
    email VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    issuer VARCHAR,  -- this and the next name their account, from their first sign-in on
    subject VARCHAR
);

-- The provider's cookie outlives a sign-out in the other tabs, so ended ones are remembered.
CREATE TABLE sign_ins (digest VARCHAR NOT NULL, email VARCHAR NOT NULL, ended_at TIMESTAMP);

CREATE TABLE tokens (
    name VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,  -- SHA-256 of the secret, which is not kept
    created_at TIMESTAMP NOT NULL,
    created_by VARCHAR NOT NULL,
    revoked_at TIMESTAMP
);
