//! The GraphQL documents, each one named operation on one line.

macro_rules! issue_fields {
    () => {
        "number title description url state { type } labels { nodes { name } } creator { displayName }"
    };
}

/// The most rows that Linear gives at once, which the label and state queries ask for.
pub(super) const MAX_PAGE: usize = 250;

pub(super) const TEAM_BY_KEY: &str =
    "query CompassTeamByKey($key: String!) { teams(filter: { key: { eq: $key } }, first: 1) { nodes { id } } }";
pub(super) const ACTOR_PROBE: &str = "query CompassActorProbe { viewer { app } }";
pub(super) const LABELS_BY_NAME: &str = "query CompassLabelsByName($filter: IssueLabelFilter!) { \
    issueLabels(filter: $filter, first: 250) { nodes { id name isGroup team { id } } } }";
pub(super) const WORKFLOW_STATES: &str = "query CompassTeamWorkflowStates($team: ID!) { \
    workflowStates(filter: { team: { id: { eq: $team } } }, first: 250) { nodes { id name type } } }";
pub(super) const ISSUE_ID: &str =
    "query CompassIssueIDByNumber($filter: IssueFilter!) { issues(filter: $filter, first: 1) { nodes { id } } }";
pub(super) const ISSUE_GET: &str = concat!(
    "query CompassIssueGet($filter: IssueFilter!) { issues(filter: $filter, first: 1) { nodes { ",
    issue_fields!(),
    " } } }"
);
pub(super) const ISSUE_LIST: &str = concat!(
    "query CompassIssueList($filter: IssueFilter!, $after: String) { ",
    "issues(filter: $filter, first: 50, after: $after) { nodes { ",
    issue_fields!(),
    " } pageInfo { hasNextPage endCursor } } }"
);
pub(super) const ISSUE_CREATE: &str = "mutation CompassIssueCreate($input: IssueCreateInput!) { \
    issueCreate(input: $input) { success issue { number url } } }";
pub(super) const COMMENT_CREATE: &str = "mutation CompassCommentCreate($input: CommentCreateInput!) { \
    commentCreate(input: $input) { success comment { url } } }";
pub(super) const ISSUE_STATE_UPDATE: &str = concat!(
    "mutation CompassIssueStateUpdate($id: String!, $input: IssueUpdateInput!) { ",
    "issueUpdate(id: $id, input: $input) { success issue { ",
    issue_fields!(),
    " } } }"
);

pub(super) fn operation_name(document: &str) -> &str {
    document.split([' ', '(']).nth(1).unwrap_or_default()
}
