//! An operation's entry in the OpenAPI document. The server also learns from it what its route takes.

use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{
        Content, Ref, RefOr, Required, ResponseBuilder, ResponsesBuilder, Schema,
        path::{self, OperationBuilder, ParameterBuilder, ParameterIn},
        request_body::RequestBodyBuilder,
    },
};

use super::Parameter;

const JSON: &str = "application/json";

pub struct Description {
    pub entry: path::Operation,
    /// Those that the entry refers to, by name.
    pub schemas: Vec<(String, RefOr<Schema>)>,
    pub query_names: Vec<String>,
    pub takes_body: bool,
    /// Success is status 204.
    pub has_no_content: bool,
}

impl Description {
    /// The comment's first paragraph is the summary, and the rest the description.
    pub(crate) fn new(name: &str, tag: &str, comment: &[&str]) -> Self {
        let comment = text_of(comment);
        let (summary, details) = match comment.split_once("\n\n") {
            Some((summary, details)) => (summary, Some(details)),
            None => (comment.as_str(), None),
        };
        let entry = OperationBuilder::new()
            .operation_id(Some(name))
            .tag(tag)
            .summary(Some(summary))
            .description(details)
            .build();
        Self { entry, schemas: Vec::new(), query_names: Vec::new(), takes_body: false, has_no_content: false }
    }

    pub(crate) fn path<T: PartialSchema>(self, name: &str, comment: &[&str]) -> Self {
        let parameter = parameter::<T>(name, comment).parameter_in(ParameterIn::Path);
        self.with_parameter(parameter.required(Required::True).build())
    }

    pub(crate) fn query<T: Parameter>(self, name: &str, comment: &[&str]) -> Self {
        let required = if T::when_left_out().is_some() { Required::False } else { Required::True };
        let parameter = parameter::<T::Value>(name, comment).parameter_in(ParameterIn::Query);
        self.with_parameter(parameter.required(required).build())
    }

    pub(crate) fn query_group<T: IntoParams>(mut self, _name: &str, _comment: &[&str]) -> Self {
        for parameter in T::into_params(|| Some(ParameterIn::Query)) {
            self = self.with_parameter(parameter);
        }
        self
    }

    pub(crate) fn body<T: ToSchema>(mut self, _name: &str, _comment: &[&str]) -> Self {
        let content = Content::new(Some(Ref::from_schema_name(T::name())));
        let body = RequestBodyBuilder::new().content(JSON, content).required(Some(Required::True));
        self.entry.request_body = Some(body.build().into());
        self.schemas.push((T::name().into(), T::schema()));
        T::schemas(&mut self.schemas);
        self.takes_body = true;
        self
    }

    /// `Holder` is a struct whose one field is the reply. Only for a field does utoipa refer to a named
    /// schema, also within a list, where it would otherwise repeat it.
    pub(crate) fn reply_held_by<Holder: ToSchema>(mut self) -> Self {
        let reply = match Holder::schema() {
            RefOr::T(Schema::Object(holder)) => holder.properties.into_values().next(),
            _ => None,
        };
        let response = ResponseBuilder::new().content(JSON, Content::new(reply));
        self.entry.responses = ResponsesBuilder::new().response("200", response).build();
        Holder::schemas(&mut self.schemas);
        self
    }

    pub(crate) fn no_content(mut self, meaning: &str) -> Self {
        let response = ResponseBuilder::new().description(meaning);
        self.entry.responses = ResponsesBuilder::new().response("204", response).build();
        self.has_no_content = true;
        self
    }

    fn with_parameter(mut self, parameter: path::Parameter) -> Self {
        if parameter.parameter_in == ParameterIn::Query {
            self.query_names.push(parameter.name.clone());
        }
        self.entry.parameters.get_or_insert_default().push(parameter.into());
        self
    }
}

fn parameter<T: PartialSchema>(name: &str, comment: &[&str]) -> ParameterBuilder {
    let description = (!comment.is_empty()).then(|| text_of(comment));
    ParameterBuilder::new().name(name).description(description).schema(Some(T::schema()))
}

fn text_of(comment: &[&str]) -> String {
    comment.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n")
}
