//! The commands and their options.

use clap::{Args, Parser, ValueEnum};

/// Where links point unless `--base` says otherwise; a build setting.
const BASE: &str = match option_env!("PRIORWISE_PUBLIC_URL") {
    Some(url) if !url.is_empty() => url,
    _ => "http://localhost:8080/",
};

/// Bayesian expected-utility design of experiments.
#[derive(Parser)]
#[command(name = "priorwise", version)]
pub enum Command {
    /// Score a scenario's designs, name the best, and run the checks
    Evaluate {
        #[command(flatten)]
        input: Input,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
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
    /// Give each design's standard errors, and the runs that it needs to reach a wanted one
    Precision {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        wanted: Wanted,
    },
    /// Print a report in HTML, or a table in CSV
    Export {
        file: File,
        #[command(flatten)]
        input: Input,
        /// The design to list, if there are several
        #[arg(long, value_name = "NAME")]
        design: Option<String>,
        /// Each step allows 8 times the work, and aims for an error 100 times smaller
        #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=4))]
        effort: u8,
        /// The address at which the app is hosted, for the report's link
        #[arg(long, value_name = "URL", default_value = BASE)]
        base: String,
        #[command(flatten)]
        wanted: Wanted,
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

#[derive(Args)]
pub struct Input {
    /// A scenario file, a link, or - for standard input
    pub scenario: String,
    /// Use the designs in a CSV, TSV or xlsx file instead, or - for standard input
    #[arg(long, value_name = "TABLE")]
    pub designs: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "The precision wanted")]
pub struct Wanted {
    /// The target or parameter to estimate [default: the first]
    #[arg(long, value_name = "NAME")]
    pub of: Option<String>,
    /// The greatest relative standard error [default: 20]
    #[arg(long, value_name = "PERCENT")]
    pub rse: Option<String>,
    /// The greatest standard error, in the quantity's own unit
    #[arg(long, value_name = "ERROR", conflicts_with = "rse")]
    pub se: Option<String>,
    /// The prior probability of staying within it [default: 80]
    #[arg(long, value_name = "PERCENT")]
    pub sure: Option<String>,
    /// The runs at which to show standard errors [default: each design's own]
    #[arg(long)]
    pub runs: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum File {
    Report,
    Design,
    RunSheet,
    Scores,
    Curves,
    Nodes,
}
