//! The macro that declares operations. `CONTRIBUTING.md` says how to use it.

/// For each declaration: a request type and a function that makes one, both with the operation's name.
macro_rules! operations {
    (
        tag: $tag:literal;
        $(
            $(#[doc = $doc:literal])+
            $name:ident(
                $($(#[doc = $argument_doc:literal])* $argument:ident: $type:ty $(as $location:ident)?),* $(,)?
            ) -> $reply:ty {
                $(route: $method:ident $path:literal, $(no_content: $done:literal,)?)?
                needs: $right:ident,
                answer: |$service:ident, $caller:ident| $answer:expr,
            }
        )+
    ) => {
        $(
            $(#[doc = $doc])+
            #[derive(serde::Serialize, serde::Deserialize)]
            #[allow(non_camel_case_types)]
            pub struct $name {
                $($argument: $type,)*
            }

            $(#[doc = $doc])+
            pub fn $name($($argument: $type),*) -> $name {
                $name { $($argument),* }
            }

            impl $crate::Operation for $name {
                const NAME: &'static str = stringify!($name);

                type Reply = $reply;

                #[cfg(feature = "server")]
                async fn answer(
                    self,
                    $service: &logvane_service::Service,
                    $caller: &logvane_service::Caller,
                ) -> logvane_model::Result<$reply> {
                    logvane_service::NeededRight::$right.check($caller)?;
                    let Self { $($argument),* } = self;
                    $answer
                }
            }

            #[cfg(feature = "server")]
            $crate::declare::api_operation! {
                [$($method $path $($done)?)?] $tag [$($doc)+] $name
                [$([$($argument_doc)*] $argument: $type $(as $location)?),*] $reply
            }
        )+

        #[cfg(feature = "server")]
        pub(super) fn visit(visitor: &mut impl $crate::Visitor) {
            $(
                visitor.operation::<$name>();
                $(visitor.api_operation::<$name>($path);)?
            )+
        }
    };
}

/// The API's side of one declaration. An argument's location is the name of a method that
/// `Incoming`, `Outgoing` and `Description` each have.
#[cfg(feature = "server")]
macro_rules! api_operation {
    ([] $($without_a_route:tt)*) => {};
    (
        [$method:ident $path:literal $($done:literal)?] $tag:literal [$($doc:literal)+] $name:ident
        [$([$($argument_doc:literal)*] $argument:ident: $type:ty as $location:ident),*] $reply:ty
    ) => {
        impl $crate::api::ApiOperation for $name {
            const METHOD: $crate::api::Method = $crate::api::Method::$method;

            fn read(_incoming: &$crate::api::Incoming) -> logvane_model::Result<Self> {
                Ok(Self { $($argument: _incoming.$location(stringify!($argument))?),* })
            }

            fn write(&self) -> logvane_model::Result<$crate::api::Outgoing> {
                let outgoing = $crate::api::Outgoing::to($path);
                $(let outgoing = outgoing.$location(stringify!($argument), &self.$argument)?;)*
                Ok(outgoing)
            }

            fn describe() -> $crate::api::Description {
                #[derive(utoipa::ToSchema)]
                struct Holder {
                    _reply: $reply,
                }
                $crate::api::Description::new(stringify!($name), $tag, &[$($doc),+])
                    $(.$location::<$type>(stringify!($argument), &[$($argument_doc),*]))*
                    .reply_held_by::<Holder>()
                    $(.no_content($done))?
            }
        }
    };
}

#[cfg(feature = "server")]
pub(crate) use api_operation;
pub(crate) use operations;
