//! `dicevm stats`: finding the odds. The other files here show them.

mod bins;
mod chart;
mod csv;
mod json;
mod number;
mod text;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bins::Measure;
use dicevm::{Program, Report, Summary};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{self, Binding, Options};
use crate::failure::{Failure, Notice};
use crate::input;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dicevm stats 4d6kh3\n  dicevm stats 2d6 1d12 3d4 --svg chart.svg\n  dicevm stats 3d6 --fractions\n  dicevm stats '8d6!' --rolls 1e9\n  dicevm stats '1d20+bonus >= ac' --let bonus=0..5 --let ac=10..20"
)]
pub struct Args {
    /// The formulas; `-` reads one from standard input
    formulas: Vec<OsString>,
    /// Sample this many rolls, such as 1e9
    #[arg(long, value_name = "N", value_parser = args::count, conflicts_with_all = ["exact", "fractions"])]
    rolls: Option<u64>,
    /// Work the odds out exactly, or fail
    #[arg(long)]
    exact: bool,
    /// Work the odds out exactly, as ratios
    #[arg(long)]
    fractions: bool,
    /// Sample on at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = args::count)]
    threads: Option<u64>,
    /// Report the results that a later one uses too
    #[arg(long)]
    all: bool,
    /// The chance that bars, side-by-side columns and charts show
    #[arg(long, value_name = "CHANCE", default_value = "exactly")]
    show: Measure,
    /// The percentiles to report
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "5,25,50,75,95", value_parser = percentile)]
    percentiles: Vec<f64>,
    /// Write comma-separated values
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Draw a chart too
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

fn percentile(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("a percentile is a number from 0 to 100")
}

/// The odds of one formula, for one value of each parameter.
struct Answer<'a> {
    program: &'a Program,
    params: Vec<i64>,
    report: Report,
}

impl Answer<'_> {
    /// Its warnings, and one for the runs that failed.
    fn notices(&self) -> Vec<Notice<'_>> {
        let failures =
            self.report.last().error().map(|error| {
                Notice::of_failures(&number::percent(self.report.last().errors()), error)
            });
        self.report
            .warnings()
            .iter()
            .map(Notice::of_warning)
            .chain(failures)
            .collect()
    }

    /// What to call a result: a whole program of one short line if it has no other, and otherwise its statement.
    fn title<'s>(&'s self, summary: &'s Summary) -> &'s str {
        let source = self.program.source().trim();
        if self.report.results().len() == 1 && source.len() <= 60 && !source.contains(['\n', '\r'])
        {
            source
        } else {
            summary.text()
        }
    }
}

/// All that was found. The answers for each formula are together, and within them the last parameter varies fastest.
struct Findings<'a> {
    args: &'a Args,
    lets: &'a [Binding],
    answers: Vec<Answer<'a>>,
}

impl<'a> Findings<'a> {
    /// The parameters that are swept, with their places among all.
    fn swept(&self) -> Vec<(usize, &Binding)> {
        self.lets
            .iter()
            .enumerate()
            .filter(|(_, binding)| binding.sweeps)
            .collect()
    }

    fn by_formula(&self) -> impl Iterator<Item = &[Answer<'a>]> {
        self.answers
            .chunk_by(|a, b| std::ptr::eq(a.program, b.program))
    }

    /// Every result, with its title.
    fn series(&self) -> Vec<(&str, &Summary)> {
        self.answers
            .iter()
            .flat_map(|answer| {
                answer
                    .report
                    .results()
                    .iter()
                    .map(|summary| (answer.title(summary), summary))
            })
            .collect()
    }
}

/// The one number that stands for a result in a sweep: its chance of success, or else its mean.
fn headline(summary: &Summary) -> f64 {
    summary.success().unwrap_or_else(|| summary.mean())
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn run(options: &Options, args: &Args, out: &mut impl Write) -> Result<(), Failure> {
    let combinations = combinations(&options.lets)?;
    let compiler = input::compiler(options, &input::bags(options)?);
    let programs = input::formulas(options, &args.formulas)?
        .iter()
        .map(|text| input::compile(&compiler, text))
        .collect::<Result<Vec<_>, _>>()?;
    let (seed, mut findings) = (
        options.seed(),
        Findings {
            args,
            lets: &options.lets,
            answers: Vec::new(),
        },
    );
    for (index, program) in programs.iter().enumerate() {
        for params in combinations
            .iter()
            .take_while(|_| !INTERRUPTED.load(Ordering::Relaxed))
        {
            let report = find(args, program, params, seed.wrapping_add(index as u64))
                .map_err(|error| Failure::formula(program.source(), error))?;
            findings.answers.push(Answer {
                program,
                params: params.clone(),
                report,
            });
        }
    }
    if INTERRUPTED.load(Ordering::Relaxed) {
        let _ = writeln!(
            std::io::stderr(),
            "interrupted: these are the rolls made so far"
        );
    }
    if let Some(path) = &args.svg {
        let written = chart::draw(&findings)
            .and_then(|svg| std::fs::write(path, svg).map_err(|error| error.to_string()));
        written
            .map_err(|error| Failure::File(format!("cannot write {}: {error}", path.display())))?;
    }
    if options.json {
        return Ok(json::write(&findings, out)?);
    }
    // Of a sweep's answers, the one with the most to say speaks for all.
    for answer in findings.by_formula().filter_map(|answers| {
        answers
            .iter()
            .rev()
            .max_by_key(|answer| answer.notices().len())
    }) {
        answer
            .notices()
            .iter()
            .for_each(|notice| notice.warn(options, answer.program.source()));
    }
    Ok(if args.csv {
        csv::write(&findings, out)
    } else {
        text::write(&findings, out)
    }?)
}

/// A value for each parameter, in every way.
fn combinations(lets: &[Binding]) -> Result<Vec<Vec<i64>>, Failure> {
    const MOST: u64 = 10_000;
    let size = lets.iter().fold(1_u64, |size, binding| {
        size.saturating_mul(
            binding
                .values
                .end()
                .abs_diff(*binding.values.start())
                .saturating_add(1),
        )
    });
    if size > MOST || lets.iter().filter(|binding| binding.sweeps).count() > 2 {
        return Err(Failure::Usage(format!(
            "a sweep takes one or two ranges, with at most {MOST} combinations"
        )));
    }
    let extend = |before: Vec<Vec<i64>>, binding: &Binding| {
        before
            .iter()
            .flat_map(|before| {
                binding
                    .values
                    .clone()
                    .map(move |value| [before, &[value][..]].concat())
            })
            .collect()
    };
    Ok(lets.iter().fold(vec![Vec::new()], extend))
}

fn find(
    args: &Args,
    program: &Program,
    params: &[i64],
    seed: u64,
) -> Result<Report, dicevm::Error> {
    const PATIENCE: Duration = Duration::from_millis(300);
    static HANDLER: Once = Once::new();
    let (start, mut bar) = (Instant::now(), None::<ProgressBar>);
    let progress = |done: u64, rolls: u64| {
        // Only now is there something to show for Ctrl-C. A second one ends the command as usual.
        let interrupt = || {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130)
            }
        };
        HANDLER.call_once(|| drop(ctrlc::set_handler(interrupt)));
        if bar.is_none() && start.elapsed() > PATIENCE {
            let style = ProgressStyle::with_template(
                "{wide_bar} {percent}%, {eta} left; Ctrl-C shows what there is",
            )
            .unwrap_or_else(|_| ProgressStyle::default_bar());
            bar = Some(if std::io::stderr().is_terminal() {
                ProgressBar::new(rolls).with_style(style)
            } else {
                ProgressBar::hidden()
            });
        }
        bar.iter().for_each(|bar| bar.set_position(done));
    };
    let analysis = program
        .analysis()
        .params(params)
        .threads(args.threads.unwrap_or(0) as usize)
        .fractions(args.fractions);
    let analysis = analysis
        .intermediate(args.all)
        .progress(progress)
        .cancel_on(&INTERRUPTED);
    let report = match args.rolls {
        Some(rolls) => analysis.simulate(rolls, seed),
        None if args.exact || args.fractions => analysis.distribution(),
        None => analysis.odds(seed),
    };
    bar.iter().for_each(ProgressBar::finish_and_clear);
    report
}
