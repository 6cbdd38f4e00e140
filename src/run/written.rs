//! JSON that a model wrote. Every error here is for the model to read.

use super::input::Environment;
use crate::json::{self, Number, Value};
use crate::limits;

pub(super) fn parse(text: &str) -> Result<Value, String> {
    limits::check_size("The JSON", text.len(), limits::ARGUMENT_BYTES)?;
    limits::check_values("The JSON", text)?;
    let value = json::parse(text).map_err(|reason| format!("The JSON is broken: {reason}."))?;
    limits::check("The JSON", &value, limits::ARGUMENT_BYTES).map(|()| value)
}

/// Refuses a number that the host's code would get as another.
pub(super) fn check_numbers(value: &Value, env: &dyn Environment) -> Result<(), String> {
    let is_rounded = |number: &Number| {
        !number.surely_fits_a_double()
            && json::parse(&env.round(number.as_str())).ok().as_ref().and_then(Value::as_number)
                != Some(number)
    };
    match json::find_number(value, &is_rounded) {
        Some(number) => Err(format!(
            "The number {} would be rounded. Write it as a string, or with fewer digits.",
            number.as_str()
        )),
        None => Ok(()),
    }
}
