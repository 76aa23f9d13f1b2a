
logvane.url: "@URL@"
logvane.cluster: @CLUSTER@
taskmanager.system-out.mode: LOG
# Puts a job on both of north's TaskManagers.
taskmanager.load-balance.mode: SLOTS
