use super::axis::{Axis, tick_text};
use super::*;
use crate::analysis::{Finding, Job, Request};
use crate::scenario::edit::{Slot, Tracks};

fn example(name: &str) -> Scenario {
    let path = format!("{}/public/examples/{name}.json", env!("CARGO_MANIFEST_DIR"));
    Scenario::from_bytes(&std::fs::read(path).unwrap()).unwrap()
}

/// Every figure of a scenario, in the order in which its findings arrive.
fn figures(scenario: &Scenario, size: Point) -> Vec<Drawing> {
    let request = Request {
        id: 0,
        scenario: scenario.clone(),
        effort: 0,
        windows: Vec::new(),
        explain: true,
    };
    let (mut job, mut scores, mut figures) = (Job::new(request), None, Vec::new());
    loop {
        let response = job.step();
        for finding in response.findings {
            match finding {
                Finding::Refused(faults) => panic!("{faults:?}"),
                Finding::Scores(comparison) => {
                    figures.push(crossing(size, &comparison));
                    scores = Some(comparison);
                }
                Finding::Curves(panels) => figures.extend(panels.iter().map(|panel| {
                    let curves = Curves { scenario, comparison: scores.as_ref().unwrap(), panel };
                    curves.draw(size, curves.range(None), Some(&curves))
                })),
                Finding::Explanation(explanation) if explanation.order == 1 => {
                    figures.push(chord(size, scenario, scores.as_ref().unwrap(), &explanation));
                }
                Finding::Explanation(explanation) => {
                    figures.push(
                        Ellipses {
                            scenario,
                            explanation: &explanation,
                            pair: [(0, "a"), (1, "b")],
                        }
                        .draw(size, 0),
                    );
                }
                Finding::Checks(checks) => figures.extend([
                    scores_by_nodes(size, scenario, &checks.accuracy.details),
                    lead_by_nodes(size, &checks.accuracy.details),
                    spread(size, scenario, &checks.spread.details),
                ]),
            }
        }
        if response.last {
            let axis = Tracks::default().fitted(scenario).axis(0).unwrap();
            figures.push(density(size, &scenario.distribution(0).unwrap(), axis, 95));
            return figures;
        }
    }
}

#[test]
fn shapes_stay_inside_and_labels_apart_even_when_crowded() {
    let mut crowded = example("decay");
    Slot::DesignName(0).write(&mut crowded, &"a very long name ".repeat(9));
    (0..18).for_each(|k| crowded.copy_design(k % 2));
    for scenario in [crowded, example("uniform"), example("matrix"), example("logistic")] {
        for figure in [(300.0, 200.0), (900.0, 320.0)].map(|size| figures(&scenario, size)).concat()
        {
            let (width, height) = figure.size;
            for (x, y) in figure.shapes.iter().flat_map(|shape| &shape.points) {
                assert!(
                    (0.0..=width).contains(x) && (0.0..=height).contains(y),
                    "{}",
                    figure.summary
                );
            }
            for (k, label) in figure.labels.iter().enumerate() {
                assert!(!figure.labels[..k].iter().any(|other| other.touches(label)));
            }
        }
    }
}

#[test]
fn designs_at_one_height_are_all_named() {
    let mut scenario = example("uniform");
    scenario.copy_design(1);
    let chart = &figures(&scenario, (300.0, 200.0))[0];
    for name in ["A", "B", "B 2"] {
        assert_eq!(chart.labels.iter().filter(|label| label.text == name).count(), 1);
    }
    assert!(chart.summary.contains("B and A cross"));
}

#[test]
fn figures_render_as_svg_with_names_as_text() {
    let mut scenario = example("uniform");
    Slot::DesignName(0).write(&mut scenario, "<b>");
    let figures = figures(&scenario, (600.0, 300.0));
    let curves = figures.iter().find(|it| it.summary.contains("against θ")).unwrap();
    let svg = curves.to_svg(Theme::Light).unwrap();
    assert!(svg.contains("&lt;b&gt;") && svg.contains("<polyline"));
    assert!(curves.summary.contains("B leads from 1"), "{}", curves.summary);
}

#[test]
fn ticks_are_round_at_any_scale() {
    let ticks = |range, logarithmic| {
        let ticks = Axis { range, pixels: [0.0, 200.0], logarithmic }.ticks(50.0);
        ticks.into_iter().map(tick_text).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(ticks([-0.1, 0.25], false), "−0.1 0 0.1 0.2");
    assert_eq!(ticks([2019.0, 2026.0], false), "2020 2022 2024 2026");
    assert_eq!(ticks([1e-9, 1e-6], true), "1e−9 1e−8 1e−7 1e−6");
    assert_eq!(ticks([1.0, 1.0], false), "1");
}
