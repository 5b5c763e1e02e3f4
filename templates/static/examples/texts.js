// Made-up texts to try, each with questions. The last question of each has no answer in it.

export const EXAMPLES = [
  {
    name: "An invoice",
    text: `Harbour Print Ltd
14 Quay Street, Aldermouth AL2 7RD

Invoice number: HP-20418
Invoice date: 3 March 2025
Bill to: Wren & Okonjo Architects

Item\tQuantity\tUnit price\tAmount
Brochures, A5\t500\t£0.84\t£420.00
Site boards\t4\t£65.00\t£260.00
Delivery\t1\t£20.00\t£20.00
Subtotal\t\t\t£700.00
VAT at 20%\t\t\t£140.00
Total\t\t\t£840.00

Payment is due by 2 April 2025. Late payments carry interest of 2% a month. Questions about this invoice go to Priya Raman in the accounts office.`,
    suggested: [
      "When is payment due?",
      "What is the total?",
      "What is the invoice number?",
      "What colour is the delivery van?",
    ],
  },
  {
    name: "A travel policy",
    text: `Travel and expenses

Every trip must be approved by your line manager before you book it. Take the train for journeys of under four hours. Flights are booked in economy class, through the travel desk.

Hotels are paid for up to €140 a night, or €190 in capital cities. The allowance for meals is €45 a day, and alcohol is never refunded. If you use your own car, you can claim €0.30 a kilometre.

Claims must be submitted within 30 days of your return, with a receipt for each item. They are paid with the next month's salary.`,
    suggested: [
      "Who must approve a trip?",
      "What is the allowance for meals?",
      "When must claims be submitted?",
      "Who founded the company?",
    ],
  },
  {
    name: "A rental contract",
    text: `1. Rent. The tenant pays a rent of €1,150 a month, due on the third working day. Heating and water are included, but electricity is billed separately by the supplier.

2. Deposit. The deposit is €2,300. The landlord keeps it in a separate account and returns it within 30 days of the end of the tenancy, less the cost of any damage beyond normal wear.

3. Notice. Either party may end the agreement with three months' written notice.

4. Use. Cats and small dogs are allowed if the landlord agrees beforehand. Faults should be reported to the caretaker, Dana Okonjo, who holds a spare key.`,
    suggested: [
      "How much is the deposit?",
      "How much notice is needed to end the agreement?",
      "Who holds a spare key?",
      "When was the house built?",
    ],
  },
];
