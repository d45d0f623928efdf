-- In these tables `repo` is in lower case.

CREATE TABLE forge_deliveries (
    id text PRIMARY KEY,
    received_at_unix_ms bigint NOT NULL
);

CREATE TABLE forge_issues (
    provider text NOT NULL,
    host text NOT NULL,
    repo text NOT NULL,
    kind text NOT NULL CHECK (kind = 'issue'),
    number bigint NOT NULL,
    title text NOT NULL,
    body text NOT NULL,
    state text NOT NULL CHECK (state IN ('open', 'closed')),
    url text NOT NULL,
    author text NOT NULL,
    labels text[] NOT NULL,
    -- By the forge's clock, which orders the versions of an issue.
    updated_at_unix_ms bigint NOT NULL,
    stored_at_unix_ms bigint NOT NULL,
    -- A webhook has named this issue, so its later changes can be expected too.
    delivered boolean NOT NULL DEFAULT false,
    -- The forge may hold something else.
    doubtful boolean NOT NULL,
    removed boolean NOT NULL DEFAULT false,
    PRIMARY KEY (provider, host, repo, kind, number)
);

-- Memos that the next transition replaced before their webhook came.
CREATE TABLE forge_superseded_transitions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    provider text NOT NULL,
    host text NOT NULL,
    repo text NOT NULL,
    number bigint NOT NULL,
    state text NOT NULL CHECK (state IN ('open', 'closed')),
    agent_account_id text NOT NULL REFERENCES accounts,
    written_at_unix_ms bigint NOT NULL
);

CREATE INDEX ON forge_superseded_transitions (provider, host, repo, number);
CREATE INDEX ON forge_state_transitions (provider, host, lower(repo), number);

CREATE TABLE forge_state_changes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    provider text NOT NULL,
    host text NOT NULL,
    repo text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('issue', 'pull_request')),
    number bigint NOT NULL,
    state text NOT NULL CHECK (state IN ('open', 'closed')),
    forge_account text NOT NULL,
    agent_account_id text REFERENCES accounts,
    changed_at_unix_ms bigint NOT NULL,
    delivery_id text NOT NULL UNIQUE REFERENCES forge_deliveries
);
