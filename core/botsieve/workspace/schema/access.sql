-- Who may sign in to the console, by lower-case e-mail address.
CREATE TABLE people (email VARCHAR NOT NULL, role VARCHAR NOT NULL);

CREATE TABLE tokens (
    name VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,  -- SHA-256 of the secret, which is not kept
    created_at TIMESTAMP NOT NULL,
    created_by VARCHAR NOT NULL,
    revoked_at TIMESTAMP
);
