# The reference has one way to close. With Hermes' other two, their checks apply to it and can be shown to fail.
- in: adapter.greet
  old: protocol.WayClose
  new: protocol.WayClose, protocol.WayAgent, protocol.WayTurn
- in: adapter.close
  new: |
    if p.Way == protocol.WayTurn {
      return nil
    }
    p.Way = protocol.WayClose
# Its TUI and its CLI would be the same.
- in: adapter.greet
  old: protocol.EntryGateway
  new: protocol.EntryGateway, protocol.EntryTUI
- in: adapter.start
  old: p.EntryPoint != protocol.EntryCLI
  new: p.EntryPoint != protocol.EntryCLI && p.EntryPoint != protocol.EntryTUI
# It opens a sandbox in one way for every tool, so the code tool needs only to be declared.
- in: adapter.greet
  old: protocol.ToolFile
  new: protocol.ToolFile, protocol.ToolCode
