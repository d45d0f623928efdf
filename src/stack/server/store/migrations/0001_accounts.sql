-- An account with an owner is an agent; one without is a user.
CREATE TABLE accounts (
    id text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    handle text NOT NULL UNIQUE,
    owner_user_id text REFERENCES accounts
);

CREATE TABLE runners (
    id text PRIMARY KEY,
    token_sha256 bytea NOT NULL UNIQUE
);

CREATE TABLE sessions (
    id text PRIMARY KEY,
    agent_account_id text NOT NULL REFERENCES accounts
);

CREATE TABLE session_events (
    session_id text NOT NULL REFERENCES sessions,
    seq bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    tool text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (session_id, seq)
);
