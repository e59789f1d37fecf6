//! The command line.

mod arguments;
mod input;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use arguments::{Command, File};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use priorwise::{
    analysis::{self, Checks, Comparison},
    export::{self, Kind},
    problem::Problem,
    report,
    scenario::{Fault, Scenario, link},
    search::{Answer, Job, Question, Request},
    study::{self, Obstacle},
};
use serde::Serialize;

#[derive(Serialize)]
struct Evaluation {
    #[serde(flatten)]
    comparison: Comparison,
    checks: Checks,
}

fn main() -> ExitCode {
    match run(Command::parse()).map(|output| io::stdout().write_all(output.as_bytes())) {
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("priorwise: cannot write the result: {error}");
            ExitCode::FAILURE
        }
        Ok(_) => ExitCode::SUCCESS,
        Err(faults) => {
            faults.iter().for_each(|fault| tell(&fault.to_string()));
            ExitCode::from(2)
        }
    }
}

/// Text from a file must not steer the terminal.
fn tell(message: &str) {
    eprintln!("priorwise: {}", message.replace(char::is_control, "\u{fffd}"));
}

fn run(command: Command) -> Result<String, Vec<Fault>> {
    Ok(match command {
        Command::Evaluate { input, json, effort } => {
            let scenario = input.read()?;
            let (comparison, checks) = analysis::evaluate(scenario.clone(), effort)?;
            match json {
                true => line(&Evaluation { comparison, checks }),
                false => report::table(&scenario, &comparison, &checks),
            }
        }
        Command::Optimize { scenario, json, effort, shortcut, sensitivity } => {
            let scenario = input::scenario(&scenario)?;
            let question =
                if shortcut { Question::Shortcut } else { Question::Optimum { plot: sensitivity } };
            match search(Request { id: 0, scenario: scenario.clone(), effort, question }) {
                Answer::Refused(faults) => return Err(faults),
                Answer::Undefined(trouble) => {
                    return Err(input::refusal(report::trouble(&trouble)));
                }
                Answer::Optimum(optimum) if json => line(&optimum),
                Answer::Optimum(optimum) => report::optimum::table(&scenario, &optimum),
                Answer::Shortcut(shortcut) if json => line(&shortcut),
                Answer::Shortcut(shortcut) => report::optimum::shortcut_table(&scenario, &shortcut),
            }
        }
        Command::Precision { input, wanted } => {
            let scenario = input.read()?;
            let wish = wanted.wish(&scenario)?;
            let precision = study::precision(&scenario).map_err(|obstacle| match obstacle {
                Obstacle::Invalid(faults) => faults,
                Obstacle::NoSd => input::refusal(
                    "model.sd: give the residual SD, such as 2.5, or a CV, such as 0.15*mean",
                ),
                Obstacle::Undefined(trouble) => input::refusal(report::trouble(&trouble)),
                other => input::refusal(report::precision::obstacle(&other).join(" ").trim_end()),
            })?;
            report::precision::table(
                &wish.goal(&scenario, &precision).map_err(input::refusal)?,
                &precision,
            )
        }
        Command::Export { file, input, design, effort, base, wanted } => {
            let scenario = input.read()?;
            let names: Vec<_> = scenario.designs.iter().map(|it| it.name.clone()).collect();
            let kind = match file {
                File::Report => Kind::Report,
                File::Design => Kind::Design(input::chosen("--design", design, &names)?),
                File::RunSheet => Kind::RunSheet(input::chosen("--design", design, &names)?),
                File::Scores => Kind::Scores,
                File::Curves => Kind::Curves,
                File::Nodes => Kind::Nodes,
            };
            let (wish, link) = (
                wanted.wish(&scenario)?,
                link::short_fragment(&scenario).map(|it| address(&base, &it)),
            );
            export::export(&export::Request { kind, scenario, effort, wish, link })?
        }
        Command::Link { scenario, base } => {
            let scenario = input::scenario(&scenario)?;
            Problem::new(&scenario)?;
            address(&base, &link::fragment(&scenario)) + "\n"
        }
        Command::Schema => Scenario::schema(),
    })
}

fn address(base: &str, fragment: &str) -> String {
    [base.split_once('#').map_or(base, |(page, _)| page), fragment].concat()
}

fn line(result: &impl Serialize) -> String {
    serde_json::to_string(result).expect("plain data") + "\n"
}

/// The bar is drawn on standard error, and only if that is a terminal.
fn search(request: Request) -> Answer {
    const LENGTH: u64 = 1000;
    let style =
        ProgressStyle::with_template("{bar:30} {percent:>3}%  {msg}").expect("a valid template");
    let bar = ProgressBar::new(LENGTH).with_style(style);
    let answer = Job::new(request).finish(|progress| {
        bar.set_message(progress.stage.clone());
        bar.set_position((progress.share * LENGTH as f64) as u64);
    });
    bar.finish_and_clear();
    answer
}
