CREATE TABLE forge_authored_artifacts (
    provider text NOT NULL,
    host text NOT NULL,
    repo text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('issue', 'pull_request')),
    number bigint NOT NULL,
    agent_account_id text NOT NULL REFERENCES accounts,
    owner_user_id text NOT NULL REFERENCES accounts,
    session_id text NOT NULL REFERENCES sessions,
    client_request_id text,
    created_at_unix_ms bigint NOT NULL,
    PRIMARY KEY (provider, host, repo, kind, number),
    UNIQUE (agent_account_id, client_request_id)
);

CREATE TABLE forge_state_transitions (
    provider text NOT NULL,
    host text NOT NULL,
    repo text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('issue', 'pull_request')),
    number bigint NOT NULL,
    state text NOT NULL CHECK (state IN ('open', 'closed')),
    agent_account_id text NOT NULL REFERENCES accounts,
    written_at_unix_ms bigint NOT NULL,
    consumed_at_unix_ms bigint,
    PRIMARY KEY (provider, host, repo, kind, number)
);

CREATE TABLE forge_ingestion_targets (
    provider text NOT NULL,
    host text NOT NULL,
    repo text NOT NULL,
    PRIMARY KEY (provider, host, repo)
);
