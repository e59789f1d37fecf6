//! Both calculations, step by step, in MathML. Only numbers and fixed symbols enter the markup.

use nalgebra::DMatrix;

use super::{digits, estimate, number, percent, score};
use crate::{
    analysis::{Comparison, Estimate, Explanation, Matrix, PriorPoint, Score, Working},
    scenario::{CriterionKind, Model, Scenario},
};

/// A larger matrix is shown by its symbol.
const LARGEST_WRITTEN: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub words: String,
    /// Each with a caption in plain text, and its terms as `<math>` elements that may wrap.
    pub lines: Vec<(String, String)>,
}

pub struct Arithmetic<'a> {
    pub scenario: &'a Scenario,
    pub comparison: &'a Comparison,
    pub explanation: &'a Explanation,
    pub design: usize,
}

impl Arithmetic<'_> {
    /// Score first, then average.
    pub fn expected_utility(&self) -> Vec<Step> {
        let (points, loss) = (&self.explanation.written, self.scenario.is_loss());
        let is_direct = matches!(self.scenario.model, Model::Utility { .. });
        let symbol = identifier(if loss { "L" } else { "U" });
        let shown = |point: &PriorPoint| {
            self.working(point).utility.map(|utility| if loss { 0.0 - utility } else { utility })
        };
        let value = |point: &PriorPoint| match self.working(point).singular {
            true => "<mn>−∞</mn>".into(),
            false => finite(shown(point)),
        };
        let line = |point: &PriorPoint| {
            let left = if is_direct {
                symbol.clone()
            } else {
                self.criterion(&matrix(self.working(point).information.as_ref()))
            };
            (self.caption(point), equation(&[left, value(point)]))
        };
        let scored = if is_direct { "Read off the value" } else { "Score the information" };
        let which = if self.explanation.is_exact {
            "each point of the prior"
        } else {
            "a few points that stand in for the prior"
        };
        let total: Option<f64> =
            points.iter().map(|point| Some(point.weight * shown(point)?)).sum();
        let result = final_score(&self.comparison.designs[self.design].expected_utility, loss);
        let sum = self.weighted_sum(|point| bracketed(value(point)));
        let mut steps = vec![Step {
            words: format!("{scored} at {which}."),
            lines: points.iter().map(line).collect(),
        }];
        if self.explanation.is_exact {
            steps.push(step(
                "Average the results by their probabilities.",
                sum + &continued(&result),
            ));
        } else {
            let whole =
                expectation(&if is_direct { symbol } else { self.criterion(&identifier("I")) });
            steps.push(step("Average the results.", sum + &continued(&finite(total))));
            steps.push(step(
                "With ever more points, that average settles on the integral.",
                equation(&[whole, result]),
            ));
        }
        steps
    }

    /// Average first, then score; no steps for a utility entered directly.
    pub fn at_expected_information(&self) -> Vec<Step> {
        let Some(result) = &self.comparison.designs[self.design].at_expected_information else {
            return Vec::new();
        };
        let average = self.explanation.averaged[self.design].information.as_ref();
        let written = average.filter(|it| faithful_digits(it).is_some()).map(|it| matrix(Some(it)));
        let symbol = expectation(&identifier("I"));
        let average = written.clone().unwrap_or(symbol.clone());
        let is_written = |point: &PriorPoint| {
            self.working(point).information.as_ref().and_then(faithful_digits).is_some()
        };
        let first = match written {
            Some(written)
                if self.explanation.is_exact && self.explanation.written.iter().all(is_written) =>
            {
                step(
                    "Average the information by the same probabilities.",
                    self.weighted_sum(|point| matrix(self.working(point).information.as_ref()))
                        + &continued(&written),
                )
            }
            written => step(
                "Average the information over the whole prior.",
                equation(&[[symbol].as_slice(), written.as_slice()].concat()),
            ),
        };
        vec![
            first,
            step(
                "Score that average.",
                equation(&[self.criterion(&average), final_score(result, false)]),
            ),
        ]
    }

    fn working<'a>(&self, point: &'a PriorPoint) -> &'a Working {
        &point.designs[self.design]
    }

    fn caption(&self, point: &PriorPoint) -> String {
        let settings = point.theta.iter().map(|(i, value)| {
            format!("{} = {}, ", self.scenario.parameters[*i].name, number(*value))
        });
        format!("{}weight {}", settings.collect::<String>(), percent(point.weight))
    }

    fn weighted_sum(&self, term: impl Fn(&PriorPoint) -> String) -> String {
        let terms = self.explanation.written.iter().enumerate().map(|(k, point)| {
            let plus = if k == 0 { "" } else { "<mo form=\"infix\">+</mo>" };
            math(&format!("{plus}<mn>{}</mn><mo>×</mo>{}", number(point.weight), term(point)))
        });
        terms.collect()
    }

    fn criterion(&self, of: &str) -> String {
        let is_scalar = self.explanation.order == 1;
        let apply = |name: &str, of: &str| {
            format!("<mrow>{name}<mspace width=\"0.17em\"></mspace>{of}</mrow>")
        };
        match self.scenario.criterion.kind {
            CriterionKind::D => {
                apply(if is_scalar { "<mi>log</mi>" } else { "<mi>log det</mi>" }, of)
            }
            CriterionKind::A => {
                apply("<mo>−</mo><mi>tr</mi>", &format!("<msup>{of}<mn>−1</mn></msup>"))
            }
            CriterionKind::E => apply("<msub><mi>λ</mi><mi>min</mi></msub>", of),
            CriterionKind::Trace => apply("<mi>tr</mi>", of),
        }
    }
}

fn step(words: &str, line: String) -> Step {
    Step { words: words.into(), lines: vec![(String::new(), line)] }
}

fn math(inner: &str) -> String {
    format!("<math>{inner}</math>")
}

fn continued(side: &str) -> String {
    math(&format!("<mo form=\"infix\">=</mo>{side}"))
}

fn equation(sides: &[String]) -> String {
    sides
        .iter()
        .enumerate()
        .map(|(k, side)| if k == 0 { math(side) } else { continued(side) })
        .collect()
}

fn identifier(letter: &str) -> String {
    format!("<mi>{letter}</mi>")
}

fn expectation(of: &str) -> String {
    format!(
        "<mrow><mi mathvariant=\"normal\">E</mi><mo stretchy=\"false\">[</mo>{of}<mo stretchy=\"false\">]</mo></mrow>"
    )
}

fn finite(value: Option<f64>) -> String {
    match value {
        Some(value) => format!("<mn>{}</mn>", estimate(Estimate { value, error: 1e-14 })),
        None => "<mtext>not finite</mtext>".into(),
    }
}

fn final_score(result: &Score, loss: bool) -> String {
    format!("<mn class=\"result\">{}</mn>", score(result, loss))
}

fn bracketed(term: String) -> String {
    match term.starts_with("<mn>−") {
        true => {
            format!("<mrow><mo stretchy=\"false\">(</mo>{term}<mo stretchy=\"false\">)</mo></mrow>")
        }
        false => term,
    }
}

/// The fewest digits with which a matrix, as printed, still has its determinant. `None` if it is too
/// large, or too nearly singular, to be written out.
fn faithful_digits(matrix: &Matrix) -> Option<i32> {
    let order = Some(matrix.len()).filter(|order| *order <= LARGEST_WRITTEN)?;
    // On the scale of the diagonal, so that units neither overflow nor matter.
    let determinant = |count: i32| {
        let unit = |i: usize| Some(matrix[i][i].sqrt()).filter(|it| *it > 0.0).unwrap_or(1.0);
        let rounded = |x: f64| format!("{x:.*e}", count as usize - 1).parse().unwrap_or(x);
        DMatrix::from_fn(order, order, |i, j| rounded(matrix[i][j]) / unit(i) / unit(j))
            .lu()
            .determinant()
    };
    let exact = determinant(17);
    (4..=12).find(|count| match determinant(*count) {
        printed if exact.abs() < 1e-14 => (-1e-15..1e-3).contains(&printed),
        printed => (printed / exact - 1.0).abs() < 5e-3,
    })
}

/// The style sheet draws the brackets, which many systems have no font to stretch.
fn matrix(matrix: Option<&Matrix>) -> String {
    let Some((matrix, count)) = matrix.zip(matrix.and_then(faithful_digits)) else {
        return identifier("I");
    };
    let entry = |i: usize, j: usize| {
        let is_rounding = matrix[i][j].abs() < 1e-12 * matrix[i][i].sqrt() * matrix[j][j].sqrt();
        format!("<mn>{}</mn>", digits(if is_rounding { 0.0 } else { matrix[i][j] }, count))
    };
    let row = |i: usize| {
        format!(
            "<mtr>{}</mtr>",
            (0..matrix.len()).map(|j| format!("<mtd>{}</mtd>", entry(i, j))).collect::<String>()
        )
    };
    match matrix.len() {
        1 => entry(0, 0),
        order => format!("<mtable>{}</mtable>", (0..order).map(row).collect::<String>()),
    }
}
