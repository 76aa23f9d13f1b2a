//! Words for the sign-in form.

translations! {
    sign_in: "Sign in", "登录";
    sign_in_heading: "Sign in to Logvane", "登录 Logvane";
    token: "Token", "令牌";
    token_refused: "That token does not work here. It may be mistyped, revoked, or meant for an agent.",
        "令牌无效：可能输入有误、已被吊销，或者是采集端专用的令牌。";
    how_to_get_a_token: "No token? Ask whoever runs this server, or make one on its machine, in the store that it was started with:",
        "没有令牌？请联系服务器管理员，或在服务器上对它启动时所用的存储运行：";
}
