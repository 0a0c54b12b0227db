<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="R03-01-A">
<t1>
(Unpaid Keepers)
Article 13 Notwithstanding the preceding Article, an unpaid keeper need only use the care that the keeper gives to the keeper's own property.
</t1>
<t2>
An unpaid keeper need only care for a boat as for the keeper's own property.
</t2>
</pair>
<pair id="R03-01-I">
<t1>
(Duty of Keepers)
Article 12 A person who keeps a boat for a fee must keep it with the care of a prudent manager.
</t1>
<t2>
A person who keeps a boat for a fee owes no duty of care.
</t2>
</pair>
<pair id="R03-02-A">
<t1>
(Subletting)
Article 9 (1) A hirer may not sublet a boat without the approval of the lessor.
(2) If the hirer sublets in breach of the preceding paragraph, the lessor may terminate the contract.
(Hire of Berths)
Article 11 Articles 8 through 10 apply mutatis mutandis to the hire of a berth.
</t1>
<t2>
The hirer of a berth may sublet it even without the approval of the lessor.
</t2>
</pair>
<pair id="R03-03-A">
<t1>
(Collisions)
Article 17 A person who negligently causes a collision is liable to compensate for the resulting damage.
(Time Limit for Claims)
Article 18 The claim under Article 17 is extinguished if it is not exercised within two years of the collision.
</t1>
<t2>
A claim for damage from a collision is extinguished if it is not exercised for two years.
</t2>
</pair>
<pair id="R03-04-A">
<t1>
(Hire by Minors)
Article 4 A minor must obtain the consent of a guardian to hire a boat; provided, however, that this does not apply to a hire of one hour or less.
(Cancellation)
Article 4-2 A hire made in breach of the preceding Article may be cancelled by the guardian within one year.
</t1>
<t2>
A guardian may cancel a minor's hire of a boat even three years later.
</t2>
</pair>
<pair id="R03-05-A">
<t1>
(Drifting Cargo)
Article 15 (1) A person who finds drifting cargo must report it to the harbour office within seven days.
(2) The finder acquires ownership of the cargo if its owner does not appear within six months of the report.
(Sunken Goods)
Article 16 Article 15 applies mutatis mutandis to goods raised from the bed of a canal.
</t1>
<t2>
A person who reports goods raised from the bed of a canal acquires them if no owner appears within six months.
</t2>
</pair>
</dataset>
