//! The command line.

use std::{
    fs::File,
    io::{self, Read, Write},
    process::ExitCode,
};

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use priorwise::{
    analysis::{self, Checks, Comparison},
    import::{self, Imported, Purpose},
    problem::Problem,
    report,
    scenario::{Design, Fault, Scenario, limits, link},
    search::{Answer, Job, Question, Request},
};
use serde::Serialize;

/// Where links point unless `--base` says otherwise; a build setting.
const BASE: &str = match option_env!("PRIORWISE_PUBLIC_URL") {
    Some(url) if !url.is_empty() => url,
    _ => "http://localhost:8080/",
};

/// Bayesian expected-utility design of experiments.
#[derive(Parser)]
#[command(name = "priorwise", version)]
enum Command {
    /// Score a scenario's designs, name the best, and run the checks
    Evaluate {
        /// A scenario file, a link, or - for standard input
        scenario: String,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        /// Score the designs in a CSV, TSV or xlsx file instead, or - for standard input
        #[arg(long, value_name = "TABLE")]
        designs: Option<String>,
        /// Each step allows 8 times the work, and aims for an error 100 times smaller
        #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=4))]
        effort: u8,
    },
    /// Find the best design that the scenario's `search` key permits, and bound its efficiency
    Optimize {
        /// A scenario file, a link, or - for standard input
        scenario: String,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        /// Each step searches again with 3 times the work, and keeps the better design
        #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=4))]
        effort: u8,
        /// Find the best design under each of the three scores, and judge all by expected utility
        #[arg(long)]
        shortcut: bool,
        /// Add the sensitivity function to the JSON, as plot data
        #[arg(long, requires = "json", conflicts_with = "shortcut")]
        sensitivity: bool,
    },
    /// Print a link that opens a scenario in the app
    Link {
        /// A scenario file, a link, or - for standard input
        scenario: String,
        /// The address at which the app is hosted
        #[arg(long, value_name = "URL", default_value = BASE)]
        base: String,
    },
    /// Print the JSON Schema of a scenario file
    Schema,
}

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
    let read = |argument: &str| read(argument).map_err(|fault| vec![fault]);
    Ok(match command {
        Command::Evaluate { scenario, json, designs, effort } => {
            if scenario == "-" && designs.as_deref() == Some("-") {
                let cause = "standard input can hold the scenario or the table, not both";
                return Err(vec![Fault::whole(cause)]);
            }
            let mut scenario = read(&scenario)?;
            if let Some(path) = designs {
                scenario.designs = imported(&path, &scenario)?;
            }
            let (comparison, checks) = analysis::evaluate(scenario.clone(), effort)?;
            match json {
                true => line(&Evaluation { comparison, checks }),
                false => report::table(&scenario, &comparison, &checks),
            }
        }
        Command::Optimize { scenario, json, effort, shortcut, sensitivity } => {
            let scenario = read(&scenario)?;
            let question =
                if shortcut { Question::Shortcut } else { Question::Optimum { plot: sensitivity } };
            match search(Request { id: 0, scenario: scenario.clone(), effort, question }) {
                Answer::Refused(faults) => return Err(faults),
                Answer::Optimum(optimum) if json => line(&optimum),
                Answer::Optimum(optimum) => report::optimum::table(&scenario, &optimum),
                Answer::Shortcut(shortcut) if json => line(&shortcut),
                Answer::Shortcut(shortcut) => report::optimum::shortcut_table(&scenario, &shortcut),
            }
        }
        Command::Link { scenario, base } => {
            let scenario = read(&scenario)?;
            Problem::new(&scenario)?;
            let page = base.split_once('#').map_or(&*base, |(page, _)| page);
            format!("{page}{}\n", link::fragment(&scenario))
        }
        Command::Schema => Scenario::schema(),
    })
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

/// The designs in a table. What the reader assumed or left out goes to standard error.
fn imported(path: &str, scenario: &Scenario) -> Result<Vec<Design>, Vec<Fault>> {
    // A fault of the model would otherwise be blamed on the table.
    Problem::new(&Scenario { designs: Vec::new(), ..scenario.clone() })?;
    let bytes = contents(path).map_err(|fault| vec![fault])?;
    let reading = import::read(&bytes, path, scenario, Purpose::Designs, None);
    let placed = |message: &String| format!("{path}: {message}");
    match reading.result {
        Ok(Imported::Designs(designs)) => {
            reading.notes.iter().for_each(|note| tell(&placed(note)));
            Ok(designs)
        }
        Ok(Imported::Draws(_)) => unreachable!("designs were asked for"),
        Err(messages) => Err(messages.iter().map(placed).map(Fault::whole).collect()),
    }
}

/// The bytes of a file, or of standard input for `-`.
fn contents(path: &str) -> Result<Vec<u8>, Fault> {
    let source: io::Result<Box<dyn Read>> = match path {
        "-" => Ok(Box::new(io::stdin())),
        path => File::open(path).map(|file| Box::new(file) as _),
    };
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse.
    (source.and_then(|source| source.take(limits::BYTES.most as u64 + 1).read_to_end(&mut bytes)))
        .map_err(|error| Fault::whole(format!("cannot read {path}: {error}")))?;
    Ok(bytes)
}

fn read(argument: &str) -> Result<Scenario, Fault> {
    let is_link = link::value(argument, "s").is_some() || argument.contains("://");
    if is_link && !std::path::Path::new(argument).exists() {
        return link::decode(argument);
    }
    let bytes = contents(argument)?;
    // A link too long for an argument can come through a pipe or a file.
    match std::str::from_utf8(&bytes).map(str::trim) {
        Ok(text) if !text.contains('{') && link::value(text, "s").is_some() => link::decode(text),
        _ => Scenario::from_bytes(&bytes),
    }
}
