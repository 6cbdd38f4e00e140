//! `question`: the model's multiple-choice questions, through `ask_user_question`.

use serde::{Deserialize, Serialize};

use super::{
    Kind, Request, Resolution, is_blank, items, literal, object_schema, repair_list, words,
};
use crate::json::{self, Value};
use crate::limits;
use crate::message::Outcome;
use crate::schema::{CodedIssue, IssueCode};

/// One question of a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Question {
    /// The key of its answer: its text, made unique.
    pub key: String,
    /// Its text.
    pub question: String,
    /// Whether several options may be picked.
    pub multi_select: bool,
    /// Whether it must be answered.
    pub required: bool,
    /// Whether the person may use their own words.
    pub allow_free_text: bool,
    /// What may be picked.
    pub options: Vec<QuestionOption>,
    /// A short label, made unique. It is accepted as a key too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// A hint for the free text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
}

/// Something that may be picked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct QuestionOption {
    /// What the person reads.
    pub label: String,
    /// What the answer holds. Unique within the question.
    pub value: String,
    /// What picking it means.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A sample of what it leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
}

pub(crate) fn description(allow_free_text: bool) -> &'static str {
    if allow_free_text {
        "Ask the user to choose between options, and wait for the answers. \
         The user may also answer in free text, so add no \"Other\" option."
    } else {
        "Ask the user to choose between options, and wait for the answers. \
         Free text is not available, so every question needs options that cover the likely answers."
    }
}

pub(crate) fn tool_schema(allow_free_text: bool) -> Value {
    const UP_TO_REQUIRED: &str = r#"{"type":"object","required":["questions"],"properties":{
"questions":{"type":"array","minItems":1,"items":{"type":"object","properties":{
"question":{"type":"string"},"header":{"type":"string","description":"A label of a word or two."},
"multiSelect":{"type":"boolean","default":false},"required":{"type":"boolean","default":true},
"options":{"type":"array","items":{"type":"object","required":["label"],"properties":{
"label":{"type":"string"},"value":{"type":"string"},"description":{"type":"string"},
"preview":{"type":"string"}}}}"#;
    let rest = if allow_free_text {
        r#","placeholder":{"type":"string"}},"required":["question"]}}}}"#
    } else {
        r#"},"required":["question","options"]}}}}"#
    };
    literal(&[UP_TO_REQUIRED, rest].concat())
}

/// Repairs a lone question in place of a list, and bare strings in place of questions or options.
pub(crate) fn repair(args: &mut Value) {
    if args.get("questions").is_none() && args.get("question").is_some() {
        *args = json::object([("questions", args.take())]);
    }
    let Some(questions) = args.get_mut("questions") else { return };
    repair_list(questions, "question");
    for question in questions.as_array_mut().into_iter().flatten() {
        if let Some(options) = question.get_mut("options") {
            repair_list(options, "label");
        }
    }
}

pub(crate) fn request(args: &Value, allow_free_text: bool) -> Result<Request, String> {
    let mut questions = Vec::new();
    let mut keys = Names::default();
    for (index, written) in items(args, "questions", limits::QUESTIONS)?.iter().enumerate() {
        let question = Question::read(written, allow_free_text, &mut keys);
        questions.push(question.map_err(|reason| format!("/questions/{index}{reason}"))?);
    }
    let (mut properties, mut required, mut lines) = (json::object([]), Vec::new(), Vec::new());
    // Headers come second, so that one never takes a question's text as its own.
    for question in &mut questions {
        if let Some(header) = question.header.as_mut().filter(|header| **header != question.key) {
            *header = keys.claim(header);
        }
        json::set(&mut properties, &question.key, question.answer_schema());
        required.extend(question.required.then(|| question.key.as_str().into()));
        lines.push(question.question.as_str());
    }
    let request =
        Request::new(Kind::Question, lines.join("\n"), object_schema(properties, required));
    Ok(Request { questions, ..request })
}

/// Hands out names, numbering those that are taken. Each is kept with its last number.
#[derive(Default)]
struct Names(json::Object);

impl Names {
    fn claim(&mut self, wanted: &str) -> String {
        let mut number = self.0.get(wanted).and_then(Value::as_u64).unwrap_or(1);
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            number += 1;
            name = format!("{wanted} ({number})");
        }
        self.0.insert(name.clone(), Value::Null);
        self.0.insert(wanted.into(), number.into());
        name
    }
}

impl Question {
    fn read(written: &Value, allow_free_text: bool, keys: &mut Names) -> Result<Self, String> {
        let question = words(written, "question").ok_or("/question: must not be blank")?;
        let mut options = Vec::new();
        let mut values = Names::default();
        for (index, option) in items(written, "options", limits::OPTIONS)?.iter().enumerate() {
            let label = words(option, "label")
                .ok_or_else(|| format!("/options/{index}/label: must not be blank"))?;
            options.push(QuestionOption {
                value: values.claim(words(option, "value").as_ref().unwrap_or(&label)),
                label,
                description: words(option, "description"),
                preview: option.get("preview").and_then(Value::as_str).map(Into::into),
            });
        }
        if options.is_empty() && !allow_free_text {
            return Err("/options: needs at least one, since free text is not available".into());
        }
        let flag = |key| written.get(key).and_then(Value::as_bool);
        Ok(Self {
            key: keys.claim(&question),
            question,
            header: words(written, "header"),
            multi_select: flag("multiSelect").or(flag("multi_select")).unwrap_or(false),
            required: flag("required").unwrap_or(true),
            allow_free_text,
            placeholder: words(written, "placeholder"),
            options,
        })
    }

    fn answer_schema(&self) -> Value {
        let mut values = literal(r#"{"type":"array","uniqueItems":true}"#);
        let known: Vec<Value> =
            self.options.iter().map(|option| option.value.as_str().into()).collect();
        let most = if self.multi_select { known.len() } else { known.len().min(1) };
        json::set(&mut values, "maxItems", most.into());
        if !known.is_empty() {
            json::set(&mut values, "items", json::object([("enum", known.into())]));
        }
        if self.required && !self.allow_free_text {
            json::set(&mut values, "minItems", 1_u64.into());
        }
        let mut properties = json::object([("values", values)]);
        if self.allow_free_text {
            json::set(&mut properties, "freeText", literal(r#"{"type":"string"}"#));
        }
        object_schema(properties, vec!["values".into()])
    }

    fn option(&self, value: &Value) -> Option<&QuestionOption> {
        self.options.iter().find(|option| *value == option.value)
    }

    /// Turns labels into values, and drops blank free text. `None` if nothing was said.
    fn tidy(&self, mut choice: Value) -> Option<Value> {
        json::retain(&mut choice, &mut |key, text| {
            !(key == "freeText" && (text.is_null() || is_blank(text)))
        });
        if choice.get("values").is_none() {
            json::set(&mut choice, "values", Value::Array(Vec::new()));
        }
        for value in choice.get_mut("values").and_then(Value::as_array_mut).into_iter().flatten() {
            let mut labelled = self.options.iter().filter(|option| *value == option.label);
            if let (None, Some(option), None) =
                (self.option(value), labelled.next(), labelled.next())
            {
                *value = option.value.as_str().into();
            }
        }
        let is_empty = choice == json::object([("values", Value::Array(Vec::new()))]);
        (!is_empty).then_some(choice)
    }
}

/// Keys each choice by its question's key. What matches no question stays, to be refused by name.
pub(super) fn tidy(questions: &[Question], mut input: Value) -> Value {
    let mut tidied = json::object([]);
    for question in questions {
        let mut keys = [Some(&question.key), question.header.as_ref()].into_iter().flatten();
        let given = keys.find_map(|key| json::take(&mut input, key));
        if let Some(choice) = given.and_then(|choice| question.tidy(choice)) {
            json::set(&mut tidied, &question.key, choice);
        }
    }
    for (key, choice) in tidied.as_object_mut().into_iter().flat_map(json::Object::iter_mut) {
        json::set(&mut input, key, choice.take());
    }
    input
}

pub(super) fn unanswered(questions: &[Question], input: &Value) -> Vec<CodedIssue> {
    let mut issues = Vec::new();
    for question in questions.iter().filter(|_| input.is_object()) {
        let path = json::pointer("", &question.key);
        match input.get(&question.key) {
            None if question.required => {
                issues.push(IssueCode::Required.at(&path, "needs an answer"))
            }
            Some(choice) if !question.allow_free_text && choice.get("freeText").is_some() => {
                issues.push(
                    IssueCode::NotAllowed
                        .at(&(path + "/freeText"), "is not allowed; pick an option"),
                );
            }
            _ => {}
        }
    }
    issues
}

/// The model reads its own questions and the labels, so that no choice is ambiguous.
pub(super) fn resolve(questions: &[Question], input: &Value) -> Resolution {
    let report = |question: &Question| {
        let mut report = json::object([("question", question.question.as_str().into())]);
        let Some(choice) = input.get(&question.key) else {
            json::set(&mut report, "skipped", true.into());
            return report;
        };
        let values = choice.get("values").and_then(Value::as_array).into_iter().flatten();
        let labels =
            values.filter_map(|value| question.option(value)).map(|option| option.label.as_str());
        json::set(&mut report, "labels", labels.collect());
        json::merge(&mut report, choice);
        report
    };
    let answers = json::object([("answers", questions.iter().map(report).collect())]);
    Resolution::Result(Outcome::Ok, json::text(&answers))
}
