<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="H28-1-A" label="Y">
<t1>
(Registration)
Article 2 (1) The owner of a boat must register it with the harbour office within thirty days of acquiring it.
(2) The preceding paragraph does not apply to a boat shorter than three metres.
</t1>
<t2>
A person who acquires a boat five metres long must register it within thirty days.
</t2>
</pair>
<pair id="H28-1-I" label="N">
<t1>
(Registration)
Article 2 (1) The owner of a boat must register it with the harbour office within thirty days of acquiring it.
(2) The preceding paragraph does not apply to a boat shorter than three metres.
</t1>
<t2>
Even a boat two metres long must be registered with the harbour office.
</t2>
</pair>
<pair id="H28-2-A" label="N">
<t1>
(Hire by Minors)
Article 4 A minor must obtain the consent of a guardian to hire a boat; provided, however, that this does not apply to a hire of one hour or less.
</t1>
<t2>
A minor needs a guardian's consent even to hire a boat for thirty minutes.
</t2>
</pair>
<pair id="H28-3-A" label="Y">
<t1>
(Time of Payment)
Article 10 Rent for a boat must be paid at the end of each month.
</t1>
<t2>
Rent for a boat is paid at the end of each month.
</t2>
</pair>
<pair id="H28-4-A" label="Y">
<t1>
(Right to Retain)
Article 14 A shipwright may retain a repaired boat until the price of the repair is paid.
</t1>
<t2>
A shipwright who has not been paid for a repair may retain the boat.
</t2>
</pair>
<pair id="H28-5-A" label="N">
<t1>
(Collisions)
Article 17 A person who negligently causes a collision is liable to compensate for the resulting damage.
</t1>
<t2>
A person who negligently causes a collision is not liable for the damage.
</t2>
</pair>
<pair id="H28-6-A" label="Y">
<t1>
(Drifting Cargo)
Article 15 (1) A person who finds drifting cargo must report it to the harbour office within seven days.
(2) The finder acquires ownership of the cargo if its owner does not appear within six months of the report.
(Sunken Goods)
Article 16 Article 15 applies mutatis mutandis to goods raised from the bed of a canal.
</t1>
<t2>
A person who raises goods from the bed of a canal must report them within seven days.
</t2>
</pair>
<pair id="H28-7-A" label="N">
<t1>
(Salvage)
Article 20 A person who rescues a boat in distress may claim a reward from its owner; provided, however, that a member of its crew may not.
</t1>
<t2>
A member of the crew who rescues the boat may claim a reward from its owner.
</t2>
</pair>
</dataset>
