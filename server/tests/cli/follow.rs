use std::{
    io::{BufRead, BufReader},
    sync::mpsc,
    time::Duration,
};

use crate::{support::Process, *};

#[test]
fn following_goes_on_without_gap_or_repeat_as_servers_come_and_go() {
    let folder = Folder::new();
    let import = |upto| {
        folder.write("tm.log", numbered(0..upto));
        folder.out(&["import", "tm.log"]);
    };
    import(10);
    let mut command = folder.command(&["logs", "--follow", "--json", "--node", "1", "--limit", "2"]);
    let mut follower = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let (output, (sender, printed)) = (BufReader::new(follower.0.stdout.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(message_of(&line.unwrap()))));
    let next_two = || [(); 2].map(|()| printed.recv_timeout(Duration::from_secs(30)).unwrap()).to_vec();
    assert_eq!(next_two(), lines([6, 8]));

    import(14);
    assert_eq!(next_two(), lines([10, 12]), "with no server");
    let server = folder.serve(&[]);
    import(18);
    assert_eq!(next_two(), lines([14, 16]), "through a server");
    drop(server);
    import(22);
    assert_eq!(next_two(), lines([18, 20]), "after the server was killed");
}
