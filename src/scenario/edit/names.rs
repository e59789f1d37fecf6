//! The names of parameters and factors, and the places that refer to them.

use crate::formula::{is_name, parse};
use crate::scenario::{Entry, Formula, Model, Scenario};

impl Scenario {
    /// The names of the parameters, then of the factors.
    fn declared_names(&self) -> impl Iterator<Item = &str> {
        let factors = self.factors().iter().map(|factor| factor.name.as_str());
        self.parameters.iter().map(|parameter| parameter.name.as_str()).chain(factors)
    }

    /// The names in `formulas` that are neither a parameter nor a factor.
    pub fn undeclared_names(&self, formulas: &[String]) -> Vec<String> {
        let mut names = Vec::new();
        for expr in formulas.iter().filter_map(|formula| parse(formula).ok()) {
            for name in expr.names() {
                let reserved = name == "mean" && self.regression().is_some();
                let known = self
                    .declared_names()
                    .chain(names.iter().map(String::as_str))
                    .any(|it| it == name);
                names.extend((!reserved && !known).then(|| name.to_owned()));
            }
        }
        names
    }

    /// The parameters and factors that no formula of a regression or its targets mentions.
    pub fn unused_names(&self) -> Vec<String> {
        let Some(regression) = self.regression() else { return Vec::new() };
        let targets = self.criterion.targets.iter().map(|target| &target.formula);
        let formulas = [&regression.formula].into_iter().chain(&regression.sd).chain(targets);
        let Ok(exprs) = formulas.map(|formula| parse(&formula.0)).collect::<Result<Vec<_>, _>>()
        else {
            return Vec::new();
        };
        let used: Vec<_> = exprs.iter().flat_map(|expr| expr.names()).collect();
        self.declared_names().filter(|name| !used.contains(name)).map(String::from).collect()
    }

    /// Removes the parameter or factor of this name.
    pub fn remove_named(&mut self, name: &str) {
        let (index, parameters) =
            (self.declared_names().position(|it| it == name), self.parameters.len());
        match index {
            Some(index) if index < parameters => self.remove_parameter(index),
            Some(index) => self.remove_factor(index - parameters),
            None => {}
        }
    }

    /// `stem`, or the first of `stem2`, `stem3`, … that is free.
    pub fn free_name(&self, stem: &str) -> String {
        first_free(stem, "", |name| self.declared_names().any(|taken| taken == name))
    }

    /// Makes every reference to `old` refer to `new`, unless that would merge two variables.
    pub(super) fn follow_rename(&mut self, old: &str, new: &str) {
        let uses = |name| self.declared_names().filter(|declared| *declared == name).count();
        if uses(old) != 1 || uses(new) != 0 {
            return;
        }
        let columns = self.joint_prior.iter_mut().flat_map(|joint| &mut joint.parameters);
        let pairs = self.correlations.iter_mut().flat_map(|pair| &mut pair.between);
        columns.chain(pairs).filter(|name| *name == old).for_each(|name| *name = new.into());
        if is_name(old) && is_name(new) {
            self.rewrite_formulas(&|text| substitute(text, old, new));
        }
    }

    fn rewrite_formulas(&mut self, rewrite: &dyn Fn(&str) -> String) {
        let mut formulas: Vec<&mut Formula> = Vec::new();
        if let Model::Regression(regression) = &mut self.model {
            formulas.push(&mut regression.formula);
            formulas.extend(&mut regression.sd);
        }
        formulas.extend(self.criterion.targets.iter_mut().map(|target| &mut target.formula));
        for design in &mut self.designs {
            formulas.extend(&mut design.utility);
            for entry in design.information.iter_mut().flatten().flatten() {
                if let Entry::Text(text) = entry {
                    *text = rewrite(text).into();
                }
            }
        }
        let constraints = self.search.iter_mut().flat_map(|search| &mut search.constraints);
        for text in formulas.into_iter().map(|formula| &mut formula.0).chain(constraints) {
            *text = rewrite(text);
        }
    }
}

pub(super) fn first_free(stem: &str, separator: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}{separator}{number}"));
    std::iter::once(stem.into()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}

/// Works on words rather than on the syntax tree, to keep the spacing and a half-typed formula.
fn substitute(text: &str, old: &str, new: &str) -> String {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let (mut result, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(old) {
        let after = &text[start + old.len()..];
        let called = after.trim_start().starts_with('(');
        if !text[..start].ends_with(in_word) && !after.starts_with(in_word) && !called {
            result.extend([&text[copied..start], new]);
            copied = start + old.len();
        }
    }
    result + &text[copied..]
}
