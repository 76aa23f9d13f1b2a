use logvane_model::{ClusterCheck, Recipe, RecipeRequest, Token, TokenRequest};

crate::declare::operations! {
    tag: "setup";

    /// How each cluster is connected, and its next step
    checkup() -> Vec<ClusterCheck> {
        route: Get "/setup",
        needs: READ,
        answer: |service, caller| service.checkup(caller).await,
    }

    /// Ready settings for Flink
    recipe(request: RecipeRequest as query_group) -> Recipe {
        route: Get "/setup/settings",
        needs: READ,
        answer: |service, caller| service.recipe(caller, request).await,
    }

    /// The tokens, without their secrets
    tokens() -> Vec<Token> {
        route: Get "/tokens",
        needs: OPERATE,
        answer: |service, caller| service.tokens(caller).await,
    }

    /// Make a token
    create_token(request: TokenRequest as body) -> Token {
        route: Post "/tokens",
        needs: OPERATE,
        answer: |service, caller| service.create_token(caller, request).await,
    }

    /// Revoke a token, with its sessions
    revoke_token(name: String as path) -> () {
        route: Delete "/tokens/{name}",
        no_content: "It is revoked",
        needs: OPERATE,
        answer: |service, caller| service.revoke_token(caller, &name).await,
    }

    /// Revoke a token whose name no path can hold, such as `..`
    revoke_named_token(name: String as query) -> () {
        route: Delete "/tokens",
        no_content: "It is revoked",
        needs: OPERATE,
        answer: |service, caller| service.revoke_token(caller, &name).await,
    }
}
