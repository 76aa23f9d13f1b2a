
logvane.url: "@URL@"
logvane.cluster: @CLUSTER@
taskmanager.system-out.mode: LOG
# Puts a job on both of north's TaskManagers.
taskmanager.load-balance.mode: SLOTS
# A job that lacks slots then fails at once, as it does on a cluster more than five minutes old.
resourcemanager.standalone.start-up-time: 20000
