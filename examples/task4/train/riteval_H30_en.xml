<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="H30-1-A" label="Y">
<t1>
(Effect of Registration)
Article 3 A transfer of a boat may not be asserted against a third party unless it is registered under the preceding Article.
</t1>
<t2>
An unregistered transfer of a boat may not be asserted against a third party.
</t2>
</pair>
<pair id="H30-2-A" label="N">
<t1>
(Duty of Keepers)
Article 12 A person who keeps a boat for a fee must keep it with the care of a prudent manager.
(Unpaid Keepers)
Article 13 Notwithstanding the preceding Article, an unpaid keeper need only use the care that the keeper gives to the keeper's own property.
</t1>
<t2>
An unpaid keeper must use the care of a prudent manager.
</t2>
</pair>
<pair id="H30-3-A" label="Y">
<t1>
(Drifting Cargo)
Article 15 (1) A person who finds drifting cargo must report it to the harbour office within seven days.
(2) The finder acquires ownership of the cargo if its owner does not appear within six months of the report.
</t1>
<t2>
The finder of drifting cargo acquires it if no owner appears within six months of the report.
</t2>
</pair>
<pair id="H30-4-A" label="N">
<t1>
(Definition of Boats)
Article 1 In this Code, a boat is any craft that carries persons or goods on a canal.
</t1>
<t2>
A craft that carries only goods on a canal is not a boat.
</t2>
</pair>
</dataset>
