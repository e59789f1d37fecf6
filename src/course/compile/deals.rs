//! The sets of numbers that an exercise can be dealt.

use std::collections::BTreeMap;

use super::Result;

/// Each is worked out by the engine and sent to the page.
const MOST_DEALS: usize = 60;
/// A large prime, so that stepping by it mixes the decks and repeats no deal.
const STRIDE: usize = 7919;

pub type Deal<'a> = BTreeMap<&'a str, &'a str>;

/// A deck is some names and their cards: `p q` and `0.25 0.75, 0.4 0.6`. A deal takes one card from
/// each deck, and the first deal takes the first cards.
pub fn deal<'a>(decks: &[(&'a str, &'a str)]) -> Result<Vec<Deal<'a>>> {
    let count =
        decks.iter().map(|(_, cards)| cards.split(',').count()).fold(1, usize::saturating_mul);
    let deal = |k: usize| {
        let (mut rest, mut deal) = (k * STRIDE, Deal::new());
        for (names, cards) in decks {
            let cards: Vec<_> = cards.split(',').collect();
            let card = cards[rest % cards.len()];
            rest /= cards.len();
            if card.split_whitespace().count() != names.split_whitespace().count() {
                return Err(format!("“{}” must give one value for each of “{names}”", card.trim()));
            }
            deal.extend(names.split_whitespace().zip(card.split_whitespace()));
        }
        Ok(deal)
    };
    (0..count.min(MOST_DEALS)).map(deal).collect()
}
