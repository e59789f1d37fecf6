//! Draws for a joint prior.

use super::*;

pub fn draws(table: &str, roles: Option<&[Role]>) -> Result<JointPrior, String> {
    match read(table.as_bytes(), "", &doses(), Purpose::Draws, roles).result {
        Ok(Imported::Draws(draws)) => Ok(draws),
        other => Err(other.unwrap_err().join("\n")),
    }
}

fn rows(draws: &JointPrior) -> Vec<String> {
    draws.rows.iter().map(|row| joined(row)).collect()
}

#[test]
fn stan_s_output_gives_its_draws_after_warm_up() {
    let chain = |draws: &str| {
        format!(
            "# model = \"pilot\n#     save_warmup = 1\nlp__,a__,k,theta.1,K,y_rep.1\n-9,0,9,9,9,0\n\
             # Adaptation terminated\n# 0.5, 0.3, 1\n{draws}#\n#  Elapsed Time: 0.1 seconds\n"
        )
    };
    let table = chain("-7,1,1.125,-2e-3,3,nan\n") + &chain("-7,1,4,5,6,inf\n");
    let found = draws(&table, None).unwrap();
    assert_eq!(
        (&found.parameters[..], &found.weights),
        (&["K", "k", "theta1"].map(String::from)[..], &None)
    );
    assert_eq!(rows(&found), ["3/1.125/-0.002", "6/4/5"]);
    let message = draws(&chain("-7,1,nan,1,1,1\n"), None).unwrap_err();
    assert_eq!(message, "row 7, column 3 (k): “nan” is not a number");
}

#[test]
fn draws_may_have_weights_and_other_names() {
    let found = draws("\"b[1]\",\"b[2]\",weight\n1,2,0.25\n1,2,0.75\n", None);
    assert!(found.unwrap_err().contains("no column for a, K, k and theta1"));
    let roles = [Role::Value(2), Role::Value(0), Role::Weight];
    let found = draws("\"b[1]\",\"b[2]\",weight\n1,2,0.25\n1,2,0.75\n", Some(&roles)).unwrap();
    assert_eq!((found.parameters.join(" "), rows(&found)), ("a k".into(), vec!["2/1".into(); 2]));
    assert_eq!(joined(&found.weights.unwrap()), "0.25/0.75");
    assert!(draws("a,.log_weight\n1,-2\n", None).unwrap_err().contains("logarithms of weights"));
    assert!(draws("a,weight\n1,0\n", None).unwrap_err().contains("above zero"));
}
