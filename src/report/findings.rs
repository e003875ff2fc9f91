//! Running a study, in memory that does not follow the size of its distributions.
//!
//! Every report is found once before anything is written, so that an error leaves no half-written
//! output. Its [`Figures`] are kept, but the report itself only while there is room. One that was
//! let go is found again when it is needed, and is the same, because the seed is.

use std::borrow::Cow;

use super::bins::{Axis, Histogram, Measure, TextRows};
use super::error::ReportError;
use super::figures::Figures;
use super::study::Study;
use crate::{Contest, Program, Report, Summary, Warning};

/// The bytes of reports to keep. A sweep keeps fewer, since its tables need only the figures.
const KEPT_BYTES: usize = 256 << 20;
const KEPT_BYTES_IN_A_SWEEP: usize = 16 << 20;

/// The most figures in a study: one for each result of each formula, for each combination.
const MOST_FIGURES: usize = 1_000_000;

/// The odds that a [`Study`] found, to be read or written out.
#[derive(Debug)]
pub struct Findings<'a> {
    pub(super) study: Study<'a>,
    pub(super) sheets: Vec<Sheet>,
    is_cut_short: bool,
}

/// What was found for one formula.
#[derive(Debug)]
pub(super) struct Sheet {
    /// A row for each combination of parameters. There is at least one.
    rows: Vec<Option<Report>>,
    pub results: Vec<Series>,
    /// Of a sweep's rows, the one with the most warnings speaks for all.
    warnings: Vec<Warning>,
}

/// What was found for one result of a formula.
#[derive(Debug)]
pub struct Series {
    /// The formula's place in the study.
    pub formula: usize,
    /// What to call the result: its statement, or a short formula that has no other.
    pub title: String,
    /// Its figures for each combination of parameters, of which the last varies fastest.
    pub figures: Vec<Figures>,
    pub(super) texts: TextRows,
}

/// The odds of one formula, for one value of each parameter. It serializes as a line of
/// `dicevm stats --json`.
#[derive(Debug)]
pub struct Answer<'a> {
    pub(super) study: &'a Study<'a>,
    /// The formula's place in the study.
    pub formula: usize,
    /// The value of each parameter.
    pub params: Vec<i64>,
    /// Its odds.
    pub report: Cow<'a, Report>,
    /// How its last result fares against that of each other formula, with that formula's place.
    pub against: Vec<(usize, Contest)>,
}

impl<'a> Study<'a> {
    /// Finds the odds.
    ///
    /// # Errors
    /// If the sweep is too large, or a formula has no odds for some value of its parameters.
    pub fn run(self) -> Result<Findings<'a>, ReportError> {
        self.run_with_progress(|_| {})
    }

    /// Like [`run`](Self::run), but now and then tells `progress` the share of the work done.
    ///
    /// # Errors
    /// As `run`.
    pub fn run_with_progress(
        self,
        mut progress: impl FnMut(f64),
    ) -> Result<Findings<'a>, ReportError> {
        self.check()?;
        let is_sweep = !self.swept().is_empty();
        let combinations = self.combinations();
        let total = self.programs.len() * combinations;
        let mut room = if is_sweep {
            KEPT_BYTES_IN_A_SWEEP
        } else {
            KEPT_BYTES
        };
        let mut sheets: Vec<Sheet> = Vec::new();
        let mut figures = 0;
        let mut is_cut_short = false;
        for done in 0..total {
            let formula = done / combinations;
            let mut tell = |share: f64| progress((done as f64 + share) / total as f64);
            if done > 0 {
                tell(0.0);
            }
            let found = self.find(formula, done % combinations, tell);
            is_cut_short = self.is_cancelled();
            // A sweep's rows are read against each other, so one from too few rolls is left out.
            if is_cut_short && done > 0 && (is_sweep || found.is_err()) {
                break;
            }
            let report = found?;
            if formula == sheets.len() {
                figures += report.results().len().saturating_mul(combinations);
                if figures > MOST_FIGURES {
                    return Err(ReportError::TooLarge(format!(
                        "there would be over {MOST_FIGURES} rows: sweep fewer values or results"
                    )));
                }
                sheets.push(Sheet::new(formula, &self.programs[formula], &report));
            }
            // A report that was cut short cannot be found again.
            let bytes = bytes_of(&report);
            let is_kept = bytes <= room || total == 1 || is_cut_short;
            if is_kept {
                room = room.saturating_sub(bytes);
            }
            sheets[formula].push(report, is_sweep, is_kept);
            if is_cut_short {
                break;
            }
        }
        let mut study = self;
        study.cancel = None;
        Ok(Findings {
            study,
            sheets,
            is_cut_short,
        })
    }
}

/// About how much memory a report holds.
fn bytes_of(report: &Report) -> usize {
    report.results().iter().map(Summary::bytes).sum()
}

impl Sheet {
    fn new(formula: usize, program: &Program, report: &Report) -> Self {
        // A result goes by its statement, unless it is all that a program of one short line has.
        let source = program.source().trim();
        let is_short_line = source.len() <= 60 && !source.contains(['\n', '\r']);
        let is_all = is_short_line && report.results().len() == 1;
        let series = |summary: &Summary| Series {
            formula,
            title: if is_all { source } else { summary.text() }.to_owned(),
            figures: Vec::new(),
            texts: TextRows::new(8),
        };
        Self {
            rows: Vec::new(),
            results: report.results().iter().map(series).collect(),
            warnings: Vec::new(),
        }
    }

    fn push(&mut self, report: Report, is_sweep: bool, is_kept: bool) {
        for (series, summary) in self.results.iter_mut().zip(report.results()) {
            let mut figures = Figures::of(summary);
            if is_sweep {
                let bins = series.texts.bins(summary);
                let chances = bins.iter().filter_map(|bin| bin.chance(Measure::Exactly));
                figures.texts = chances.collect();
            }
            series.figures.push(figures);
        }
        let warnings = report.warnings_and_failures();
        if warnings.len() > self.warnings.len() {
            self.warnings = warnings;
        }
        self.rows.push(is_kept.then_some(report));
    }

    pub fn last(&self) -> &Series {
        &self.results[self.results.len() - 1]
    }
}

impl Findings<'_> {
    /// Whether the study was cancelled before it was done. Formulas, or the last rows of a sweep,
    /// may then be missing, and the last odds may be from fewer rolls than were asked for.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// Each formula's warnings, with one for the runs that failed if any did.
    pub fn warnings(&self) -> impl Iterator<Item = (&Program, &[Warning])> {
        let warnings = self.sheets.iter().map(|sheet| &sheet.warnings[..]);
        self.study.programs.iter().zip(warnings)
    }

    /// Every result of every formula.
    pub fn series(&self) -> impl Iterator<Item = &Series> {
        self.sheets.iter().flat_map(|sheet| &sheet.results)
    }

    pub(super) fn report(
        &self,
        formula: usize,
        combination: usize,
    ) -> Result<Cow<'_, Report>, ReportError> {
        Ok(match &self.sheets[formula].rows[combination] {
            Some(kept) => Cow::Borrowed(kept),
            None => Cow::Owned(self.study.find(formula, combination, |_| {})?),
        })
    }

    /// Every result of every formula over the same rows: about `most` of numbers at most, and as
    /// many of texts. In a sweep, it is for the first value of each range.
    ///
    /// # Errors
    /// As [`Study::run`], since large odds are found again.
    pub fn histogram(&self, most: usize) -> Result<Histogram, ReportError> {
        let mut axis = Axis::new(most);
        for formula in 0..self.sheets.len() {
            for summary in self.report(formula, 0)?.results() {
                axis.include(summary);
            }
        }
        let mut binner = axis.into_binner();
        for formula in 0..self.sheets.len() {
            for summary in self.report(formula, 0)?.results() {
                binner.add(summary);
            }
        }
        Ok(binner.finish())
    }

    /// Visits each formula's answers in turn. Within them, the last parameter varies fastest.
    ///
    /// ```
    /// # use dicevm::{Program, report::Study};
    /// let programs = [Program::compile("1d2")?, Program::compile("1")?];
    /// let mut wins = Vec::new();
    /// Study::new(&programs, 0).run()?.for_each_answer(|answer| {
    ///     wins.extend(answer.against.iter().map(|(_, contest)| contest.wins));
    ///     Ok(())
    /// })?;
    /// assert_eq!(wins, [0.5, 0.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`Study::run`], since large odds are found again, and those of `visit`.
    pub fn for_each_answer(
        &self,
        mut visit: impl FnMut(&Answer<'_>) -> Result<(), ReportError>,
    ) -> Result<(), ReportError> {
        const MOST_IN_A_BATCH: usize = 100;
        let mut places = (self.sheets.iter().enumerate())
            .flat_map(|(formula, sheet)| (0..sheet.rows.len()).map(move |row| (formula, row)))
            .peekable();
        // Answers with the same rivals meet them in batches, so that few are found many times.
        while let Some(&(_, combination)) = places.peek() {
            let mut batch = Vec::new();
            let mut bytes = 0;
            while bytes < KEPT_BYTES / 2
                && batch.len() < MOST_IN_A_BATCH
                && let Some((formula, _)) = places.next_if(|next| next.1 == combination)
            {
                let report = self.report(formula, combination)?;
                if let Cow::Owned(report) = &report {
                    bytes += bytes_of(report);
                }
                batch.push(Answer {
                    study: &self.study,
                    formula,
                    params: self.study.values(combination),
                    report,
                    against: Vec::new(),
                });
            }
            self.hold_contests(&mut batch, combination)?;
            batch.iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }

    fn hold_contests(
        &self,
        batch: &mut [Answer<'_>],
        combination: usize,
    ) -> Result<(), ReportError> {
        for (rival, sheet) in self.sheets.iter().enumerate() {
            let is_alone = batch.iter().all(|answer| answer.formula == rival);
            if is_alone || combination >= sheet.rows.len() {
                continue;
            }
            let theirs = self.report(rival, combination)?;
            for answer in batch.iter_mut().filter(|answer| answer.formula != rival) {
                let contest = answer.report.last().against(theirs.last());
                answer.against.push((rival, contest));
            }
        }
        Ok(())
    }
}
