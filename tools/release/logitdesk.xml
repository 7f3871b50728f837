<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-logitdesk-model">
    <comment>LogitDesk model</comment>
    <glob pattern="*.ldmodel"/>
  </mime-type>
  <mime-type type="application/x-logitdesk-project">
    <comment>LogitDesk project</comment>
    <glob pattern="*.ldproj"/>
  </mime-type>
</mime-info>
