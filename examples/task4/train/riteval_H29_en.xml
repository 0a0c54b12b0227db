<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="H29-1-A" label="Y">
<t1>
(Subletting)
Article 9 (1) A hirer may not sublet a boat without the approval of the lessor.
(2) If the hirer sublets in breach of the preceding paragraph, the lessor may terminate the contract.
</t1>
<t2>
The lessor may terminate the contract if the hirer sublets the boat without approval.
</t2>
</pair>
<pair id="H29-1-I" label="N">
<t1>
(Subletting)
Article 9 (1) A hirer may not sublet a boat without the approval of the lessor.
(2) If the hirer sublets in breach of the preceding paragraph, the lessor may terminate the contract.
</t1>
<t2>
A hirer may sublet a boat without the approval of the lessor.
</t2>
</pair>
<pair id="H29-2-A" label="N">
<t1>
(Repairs)
Article 8 The lessor of a boat must make the repairs that its use requires; provided, however, that this does not apply if the hirer caused the damage.
</t1>
<t2>
The lessor must repair a boat even if the hirer caused the damage.
</t2>
</pair>
<pair id="H29-3-A" label="Y">
<t1>
(Duty of Keepers)
Article 12 A person who keeps a boat for a fee must keep it with the care of a prudent manager.
</t1>
<t2>
A keeper who is paid a fee must keep the boat with the care of a prudent manager.
</t2>
</pair>
<pair id="H29-4-A" label="N">
<t1>
(Collisions)
Article 17 A person who negligently causes a collision is liable to compensate for the resulting damage.
(Time Limit for Claims)
Article 18 The claim under Article 17 is extinguished if it is not exercised within two years of the collision.
</t1>
<t2>
A claim for damage from a collision may still be exercised five years after the collision.
</t2>
</pair>
<pair id="H29-5-A" label="Y">
<t1>
(Towpaths)
Article 19 The owner of land beside a canal may not obstruct the towpath, except during a flood.
</t1>
<t2>
During a flood, the owner of land beside a canal may obstruct the towpath.
</t2>
</pair>
<pair id="H29-6-A" label="N">
<t1>
(Time of Payment)
Article 10 Rent for a boat must be paid at the end of each month.
(Hire of Berths)
Article 11 Articles 8 through 10 apply mutatis mutandis to the hire of a berth.
</t1>
<t2>
Rent for a berth must be paid at the start of each year.
</t2>
</pair>
<pair id="H29-7-A" label="Y">
<t1>
(Hire by Minors)
Article 4 A minor must obtain the consent of a guardian to hire a boat; provided, however, that this does not apply to a hire of one hour or less.
(Cancellation)
Article 4-2 A hire made in breach of the preceding Article may be cancelled by the guardian within one year.
</t1>
<t2>
A guardian may cancel a day's hire of a boat that a minor made without consent.
</t2>
</pair>
</dataset>
