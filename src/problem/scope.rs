//! The names that formulas may use, and compiling formulas against them.

use super::Faults;
use crate::{
    formula::{self, Graph, Node, ParameterSet, Tape},
    scenario::{Fault, Model, Parameter, Place, Prior, Regression, Scenario},
};

pub struct Scope<'a> {
    parameters: &'a [Parameter],
}

impl<'a> Scope<'a> {
    pub fn new(scenario: &'a Scenario, faults: &mut Faults) -> Self {
        let mut named: Vec<(&str, Place)> = (scenario.parameters.iter().enumerate())
            .map(|(i, parameter)| (&*parameter.name, Place::of("parameters").index(i)))
            .collect();
        if let Model::Regression(model) = &scenario.model {
            let factors = model.factors.iter().take(100).enumerate();
            named.extend(
                factors.map(|(i, factor)| (&*factor.name, Place::of("model.factors").index(i))),
            );
        }
        for (i, (name, place)) in named.iter().enumerate() {
            let cause = match *name {
                "" => "enter a name".into(),
                "pi" => "pi is the constant 3.14159…; choose another name".into(),
                _ if !formula::is_name(name) => {
                    format!(
                        "“{name:.40}” is not a name: use letters, digits and _, starting with a letter"
                    )
                }
                _ if named[..i].iter().any(|(earlier, _)| earlier == name) => {
                    format!("the name “{name:.40}” is used twice")
                }
                _ => continue,
            };
            faults.0.push(place.key("name").fault(cause));
        }
        Self { parameters: &scenario.parameters }
    }

    /// The number of estimated parameters.
    pub fn estimated(&self) -> usize {
        self.parameters.iter().filter(|parameter| !parameter.known).count()
    }

    fn set(&self, member: impl Fn(&Parameter) -> bool) -> ParameterSet {
        self.parameters
            .iter()
            .enumerate()
            .map(|(i, parameter)| u32::from(member(parameter)) << i)
            .sum()
    }

    pub fn compiler(&self, differentiates: bool) -> Compiler<'a> {
        let mut graph = Graph::new(self.set(|parameter| differentiates && !parameter.known));
        let names = self
            .parameters
            .iter()
            .enumerate()
            .map(|(i, p)| (&*p.name, graph.parameter(i)))
            .collect();
        Compiler {
            graph,
            names,
            varying: self.set(|parameter| !matches!(parameter.prior, Prior::Fixed { .. })),
        }
    }
}

pub struct Compiler<'a> {
    pub graph: Graph,
    /// The first entry for a name wins.
    pub names: Vec<(&'a str, Node)>,
    pub varying: ParameterSet,
}

impl<'a> Compiler<'a> {
    /// For formulas in the factors alone.
    pub fn of_factors(model: &'a Regression) -> Self {
        let mut graph = Graph::new(0);
        let names =
            model.factors.iter().enumerate().map(|(i, f)| (&*f.name, graph.factor(i))).collect();
        Self { graph, names, varying: 0 }
    }

    pub fn formula(&mut self, text: &str, place: &Place) -> Result<Node, Fault> {
        let expr = formula::parse(text).map_err(|cause| place.fault(cause))?;
        self.graph.lower(&expr, &self.names).map_err(|unknown| {
            let names: Vec<&str> = self.names.iter().map(|(name, _)| *name).collect();
            let hint = match names.iter().find(|name| name.eq_ignore_ascii_case(unknown)) {
                Some(name) => format!("did you mean {name}?"),
                None if names.is_empty() => "there are no parameters yet".into(),
                None => format!("the names here are {}", names.join(", ")),
            };
            place.fault(format!("unknown name “{unknown:.40}”; {hint}"))
        })
    }

    pub fn finish(self, outputs: &[Node]) -> Tape {
        Tape::new(self.graph, outputs, self.varying)
    }
}
