use serde_json::json;

use super::*;

#[test]
fn each_operator_accepts_and_refuses() {
    let cases = [
        (json!({"a": 1}), json!({"a": 1.0}), json!({"a": 1, "b": 2})),
        (json!([1, 2]), json!([1, 2]), json!([2, 1])),
        (json!({"a": {"$any": true}}), json!({"a": null}), json!({})),
        (json!({"a": {"$null": true}}), json!({"a": null}), json!({})),
        (json!({"$partial": {"a": {"$absent": true}}}), json!({"b": 1}), json!({"a": null})),
        (json!({"$contains": "lak"}), json!("flaky"), json!("FLAKY")),
        (json!({"$contains": "bug"}), json!(["x", "bug"]), json!(["bugs"])),
        (json!({"$starts_with": "a", "$ends_with": "z"}), json!("abz"), json!("abc")),
        (json!({"$regex": "^\\d+$"}), json!("12"), json!(12)),
        (json!({"a": {"$not": 1}}), json!({"a": 2}), json!({})),
        (json!({"a": {"$one_of": [1, {"$absent": true}]}}), json!({}), json!({"a": 2})),
        (json!({"$all": [{"$contains": "a"}, {"$contains": "b"}]}), json!("ba"), json!("a")),
        (json!({"$not": {"$contains": "x"}}), json!("y"), json!({"a": "x"})),
        (json!({"$not": {"$contains": 500}}), json!([404]), json!("error 500")),
        (json!({"$literal": {"$ref": 1}}), json!({"$ref": 1}), json!({"$ref": 2})),
        (json!({"$unordered": [{"$any": true}, 1]}), json!([1, 2]), json!([2, 2])),
    ];
    for (pattern, good, bad) in cases {
        let matcher = Matcher::parse(&pattern).unwrap();
        assert_eq!(matcher.differences(Some(&good)), [], "{pattern} on {good}");
        assert_ne!(matcher.differences(Some(&bad)), [], "{pattern} on {bad}");
    }
}

#[test]
fn differences_name_each_field() {
    let matcher = Matcher::parse(&json!({"a": [{"b": 1}], "c": "x"})).unwrap();
    let found = matcher.differences(Some(&json!({"a": [{"b": 2}], "d": true})));
    let found: Vec<_> = found.iter().map(|d| (d.path.join("."), d.expected.as_str())).collect();
    assert_eq!(found, [("a.0.b".into(), "1"), ("c".into(), "\"x\""), ("d".into(), "nothing")]);
}

#[test]
fn a_misspelled_operator_gets_its_path_and_a_suggestion() {
    let error = Matcher::parse(&json!({"a": {"$contain": "x"}})).unwrap_err();
    assert_eq!(error.path, ["a", "$contain"]);
    assert!(error.cause.contains("did you mean `$contains`?"), "{error}");
}

#[test]
fn pairing_follows_a_chain_of_swaps() {
    let allowed = [vec![0, 1], vec![1, 2], vec![0]];
    let pairs = pair_up(3, 3, |left, right| allowed[left].contains(&right));
    assert_eq!(pairs, [Some(1), Some(2), Some(0)]);
}
