//! Numbers with as many digits as they deserve.

use crate::analysis::Estimate;

/// Four decimals, or fewer if the error allows no more; significant digits if very large or small.
pub fn estimate(Estimate { value, error }: Estimate) -> String {
    // The last digit shown is the first that the error can reach.
    let trusted = if error > 0.0 { (-error.log10()).ceil() as i32 } else { i32::MAX / 2 };
    let magnitude = value.abs().log10().floor() as i32;
    if value.abs() <= error && error < 5e-5 || value == 0.0 && error == 0.0 {
        "0".into()
    } else if value.abs() <= error && error < 1e6 || (-2..6).contains(&magnitude) {
        fixed(value, trusted.min(4))
    } else {
        significant(value, (magnitude.saturating_add(trusted) + 1).clamp(1, 4))
    }
}

/// Four significant digits, without trailing zeros.
pub fn number(value: f64) -> String {
    digits(value, 4)
}

/// Two significant digits, for errors and ratios.
pub fn rough(value: f64) -> String {
    digits(format!("{value:.1e}").parse().unwrap_or(value), 2)
}

pub fn error(error: f64) -> String {
    if error == 0.0 { "exact".into() } else { format!("± {}", rough(error * 1.05)) }
}

pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if (99.5..100.0 - 1e-9).contains(&percent) => {
            format!("{}%", fixed(percent.min(99.9), 1))
        }
        percent @ 10.0.. => format!("{}%", fixed(percent, 0)),
        percent if 0.0 < percent && percent < 1e-4 => rough(share),
        percent => format!("{}%", rough(percent)),
    }
}

/// With commas between the thousands.
pub fn count(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

fn fixed(value: f64, decimals: i32) -> String {
    let unit = 10f64.powi((-decimals).max(0));
    let rounded = if decimals < 0 { (value / unit).round() * unit } else { value };
    let text = format!("{:.*}", decimals.max(0) as usize, rounded.abs());
    if value < 0.0 && text.contains(|c| ('1'..='9').contains(&c)) {
        format!("−{text}")
    } else {
        text
    }
}

fn significant(value: f64, digits: i32) -> String {
    let scientific = format!("{value:.*e}", digits as usize - 1);
    match scientific.split_once('e').and_then(|(_, exponent)| exponent.parse::<i32>().ok()) {
        Some(magnitude @ -4..6) => fixed(value, (digits - 1 - magnitude).max(0)),
        _ => scientific.replace('-', "−"),
    }
}

/// So many significant digits, without trailing zeros.
pub fn digits(value: f64, digits: i32) -> String {
    let text = significant(value, digits);
    let (mantissa, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let mantissa = if mantissa.contains('.') {
        mantissa.trim_end_matches('0').trim_end_matches('.')
    } else {
        mantissa
    };
    format!("{mantissa}{exponent}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_follow_the_error_and_the_size() {
        for (value, error, text) in [
            (0.647_918_4, 1e-9, "0.6479"),
            (-2463.32078, 1e-5, "−2463.3208"),
            (6.7649, 0.03, "6.76"),
            (-12345.6, 300.0, "−12300"),
            (0.005_077_497, 1e-9, "0.005077"),
            (-1.23456e-9, 1e-15, "−1.235e−9"),
            (9.87654e12, 2e11, "9.9e12"),
            (-1e-16, 1e-15, "0"),
            (-0.0004, 0.02, "0.00"),
        ] {
            assert_eq!(estimate(Estimate { value, error }), text);
        }
    }

    #[test]
    fn plain_numbers_and_shares() {
        assert_eq!(
            [number(2.0), number(0.0), number(2010.0), number(1.5e-8)],
            ["2", "0", "2010", "1.5e−8"]
        );
        assert_eq!(
            [percent(0.02275), percent(0.1), percent(0.9999), percent(1.0)],
            ["2.3%", "10%", "99.9%", "100%"]
        );
        assert_eq!([rough(5767.0), error(394_540.0)], ["5800", "± 410000"]);
        assert_eq!(count(1_000_050), "1,000,050");
    }
}
