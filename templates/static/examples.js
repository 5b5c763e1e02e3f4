// Made-up texts to try, each with questions. The last question of each has no answer in it.

export const EXAMPLES = [
  {
    name: "A lighthouse",
    text: `The Skerrow Point lighthouse stands on a granite ledge two miles off the fishing town of Aldermouth. It was designed by the engineer Marit Halloran after three colliers were wrecked on the ledge in a single winter, and its lamp was first lit in October 1871.

Building took six summers, because the masons could land only at low tide. Each of the 2,140 blocks was cut on shore and dovetailed into its neighbours, so that the tower would hold even if the sea washed out the mortar. The lens, ground in Paris, weighs three tonnes and floats on a bath of mercury, where a child could turn it with one finger.

For more than a century, three keepers lived in the tower at a time. They were relieved every four weeks, weather permitting, and passed the evenings fishing from the gallery with a kite. The last of them, Tobias Wren, locked the door in 1994, when the light was automated.

Today the lamp runs on solar panels and can be seen from 22 nautical miles away. The keepers' cottages in Aldermouth have become a museum, which is best known for its collection of ships in bottles.`,
    suggested: [
      "Who designed the lighthouse?",
      "Why did building take six summers?",
      "What does the lens float on?",
      "What is the capital of Peru?",
    ],
  },
  {
    name: "A rental agreement",
    text: `The tenant pays a rent of €1,150 a month, due on the third working day. Heating and water are included, but electricity is billed separately by the supplier.

The deposit is €2,300. The landlord keeps it in a separate account and returns it within 30 days of the end of the tenancy, less the cost of any damage beyond normal wear.

Either party may end the agreement with three months' written notice. Cats and small dogs are allowed if the landlord agrees beforehand. Faults should be reported to the caretaker, Dana Okonjo, who holds a spare key.`,
    suggested: [
      "How much is the deposit?",
      "How much notice is needed to end the agreement?",
      "Who holds a spare key?",
      "Which river flows through Vienna?",
    ],
  },
  {
    name: "An incident report",
    text: `On Tuesday the checkout service rejected payments for 47 minutes. The outage was caused by an expired certificate on the payment gateway. The job that renews certificates had been failing since March, but its alerts went to a mailbox that nobody read.

Priya Raman, the engineer on call, noticed the drop in orders at 09:12 and installed a new certificate by hand. About 3,800 orders were affected, and no customer was charged twice.

To keep it from happening again, the team will send renewal alerts to the on-call pager and check every certificate daily.`,
    suggested: [
      "What caused the outage?",
      "How many orders were affected?",
      "Where did the alerts go?",
      "How tall is Mount Kenya?",
    ],
  },
];
