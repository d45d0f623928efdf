CREATE TABLE forge_subscriptions (
    -- Easy to guess, and that is safe: only its own agent can remove a subscription.
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    provider text NOT NULL,
    host text NOT NULL,
    repo text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('issue', 'pull_request')),
    number bigint NOT NULL,
    agent_account_id text NOT NULL REFERENCES accounts,
    created_at_unix_ms bigint NOT NULL,
    UNIQUE (provider, host, repo, kind, number, agent_account_id)
);
