use logvane_model::{Poll, PollReply, Switch, SwitchChange, SwitchRequest};

crate::declare::operations! {
    tag: "debug";

    /// The debug switches that are on
    ///
    /// A platform can obey their `targets` by itself, without the jar.
    switches(
        /// A run id or a Flink job id.
        instance: Option<String> as query,
    ) -> Vec<Switch> {
        route: Get "/debug",
        needs: READ_SWITCHES,
        answer: |service, caller| service.switches(caller, instance.as_deref()).await,
    }

    /// Switch debug output on for a node, a chain or an instance
    switch_on(request: SwitchRequest as body) -> Switch {
        route: Put "/debug",
        needs: OPERATE,
        answer: |service, caller| service.switch_on(caller, request).await,
    }

    /// Switch it off
    switch_off(
        /// A run id or a Flink job id.
        instance: Option<String> as query,
        /// A node's or a chain's id or name. Without one, every switch of the instance.
        node: Option<String> as query,
    ) -> Vec<SwitchChange> {
        route: Delete "/debug",
        needs: OPERATE,
        answer: |service, caller| match instance {
            Some(instance) => service.switch_off(caller, &instance, node.as_deref()).await,
            None => Err(logvane_model::Error::invalid("say whose switch to turn off, with `instance`")),
        },
    }

    /// Wait for the switches to change, as the jar does
    poll(request: Poll as body) -> PollReply {
        route: Post "/debug/poll",
        needs: SEND,
        answer: |service, caller| service.poll_switches(caller, request).await,
    }
}
