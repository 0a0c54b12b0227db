<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="R01-01-A" label="Y">
<t1>
(Repairs)
Article 8 The lessor of a boat must make the repairs that its use requires; provided, however, that this does not apply if the hirer caused the damage.
(Hire of Berths)
Article 11 Articles 8 through 10 apply mutatis mutandis to the hire of a berth.
</t1>
<t2>
The lessor of a berth must make the repairs that its use requires, unless the hirer caused the damage.
</t2>
</pair>
<pair id="R01-02-A" label="N">
<t1>
(Right to Retain)
Article 14 A shipwright may retain a repaired boat until the price of the repair is paid.
</t1>
<t2>
A shipwright must return a repaired boat even before the price is paid.
</t2>
</pair>
<pair id="R01-03-A" label="Y">
<t1>
(Salvage)
Article 20 A person who rescues a boat in distress may claim a reward from its owner; provided, however, that a member of its crew may not.
</t1>
<t2>
A passer-by who rescues a boat in distress may claim a reward.
</t2>
</pair>
<pair id="R01-04-A" label="N">
<t1>
(Drifting Cargo)
Article 15 (1) A person who finds drifting cargo must report it to the harbour office within seven days.
(2) The finder acquires ownership of the cargo if its owner does not appear within six months of the report.
</t1>
<t2>
The finder of drifting cargo need not report it to the harbour office.
</t2>
</pair>
</dataset>
