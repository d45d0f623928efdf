use proptest::{prelude::*, test_runner::RngSeed};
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

/// Small, so that two of them are often equal.
fn any_json(key: &'static str) -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![Just(Value::Null), (0..2).prop_map(Value::from), "[ab]{0,2}".prop_map(Value::from)];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((key, inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

const OPERATORS: &str = r"a|\$(contains|starts_with|regex|partial|unordered|not|all|one_of|literal)";

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_pattern_without_operators_matches_only_its_equal(pattern in any_json("[ab]"), value in any_json("[ab]")) {
        let matcher = Matcher::parse(&pattern).unwrap();
        prop_assert!(matcher.matches(Some(&pattern)));
        prop_assert_eq!(matcher.matches(Some(&value)), pattern == value);
    }

    #[test]
    fn every_mismatch_has_a_difference_to_show(pattern in any_json(OPERATORS), value in any_json("[ab]")) {
        let literal = Matcher::parse(&json!({ "$literal": pattern })).unwrap();
        prop_assert!(literal.matches(Some(&pattern)));
        if let Ok(matcher) = Matcher::parse(&pattern) {
            prop_assert_eq!(matcher.matches(Some(&value)), matcher.differences(Some(&value)).is_empty());
        }
    }

    #[test]
    fn a_shortlist_holds_every_match(pattern in any_json(OPERATORS), value in any_json("[ab]")) {
        if let Ok(matcher) = Matcher::parse(&pattern) {
            let values = [&value, &pattern];
            let lists = shortlists([&matcher].into_iter(), &values);
            prop_assert!((0..2).all(|index| lists[0].contains(&index) || !matcher.matches(Some(values[index]))));
        }
    }

    #[test]
    fn pairing_finds_as_many_pairs_as_trying_every_way(fits in any::<[[bool; 4]; 4]>()) {
        fn most(fits: &[[bool; 4]], taken: u8) -> usize {
            let Some((first, rest)) = fits.split_first() else { return 0 };
            let free = (0..4).filter(|&right| first[right] && taken & 1 << right == 0);
            free.map(|right| 1 + most(rest, taken | 1 << right)).fold(most(rest, taken), usize::max)
        }
        let pairs = pair_up(4, 4, |left, right| fits[left][right]);
        prop_assert!(pairs.iter().zip(fits).all(|(right, fits)| right.is_none_or(|right| fits[right])));
        prop_assert_eq!(pairs.iter().flatten().collect::<std::collections::BTreeSet<_>>().len(), most(&fits, 0));
    }
}
